"""The way into MMSegmentation's `tools/test.py`, which ignores a config's `runner_type`."""

from functools import partial
from typing import Any

from mmengine.runner import Runner
from mmseg.registry import LOOPS

from ..ranges import Count
from .checkpoints import load_for_test
from .concurrent_loop import ConcurrentTestLoop
from .config import changed
from .device import on_device
from .runner import StageRunner, prepared


@LOOPS.register_module()
class StageTestLoop(ConcurrentTestLoop):
    """Gives MMEngine's plain Runner the model, data and output that `StageRunner` would have."""

    def __init__(self, runner: Runner, dataloader: Any, evaluator: Any, threads: Count = 4) -> None:
        if not isinstance(runner, StageRunner):
            config = changed(runner.cfg)
            if "output_dir" in config.test_evaluator:  # that script's --out
                config.test_output.out_dir = config.test_evaluator.pop("output_dir")
                config.test_evaluator.pop("keep_results", None)
            config = prepared(config, "test")
            dataloader, evaluator = config.test_dataloader, config.test_evaluator
            runner.model = on_device(runner.build_model(config.model))
            runner.load_or_resume = partial(load_for_test, runner, config)
            added = (config.get("custom_hooks") or [])[len(runner.cfg.get("custom_hooks") or []) :]
            runner.register_custom_hooks(added)
        super().__init__(runner, dataloader, evaluator, threads)
