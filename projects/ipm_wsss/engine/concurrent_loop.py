"""MMEngine's test loop, with several images in hand at once."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

import torch
from mmengine.runner import Runner, TestLoop
from mmseg.registry import LOOPS

from ..ranges import Count
from .device import chosen, on_gpu


@LOOPS.register_module()
class ConcurrentTestLoop(TestLoop):
    """Shares the cores among up to `threads` batches, since one image cannot keep them all busy.

    The model is called from several threads. The hooks and the evaluator see the batches in
    order, from one. A GPU gets a single thread, which goes on while the hooks write files.
    """

    def __init__(self, runner: Runner, dataloader: Any, evaluator: Any, threads: Count = 4) -> None:
        super().__init__(runner, dataloader, evaluator)
        self.threads = threads

    def run(self) -> dict:
        runner, cores = self.runner, torch.get_num_threads()
        threads = min(self.threads, cores, len(self.dataloader))
        if chosen().type == "mps" or (threads < 2 and not on_gpu()):
            return super().run()
        threads = 1 if on_gpu() else threads
        runner.call_hook("before_test")
        runner.call_hook("before_test_epoch")
        runner.model.eval()
        with closing(self._started(threads, cores)) as batches:
            for index, (batch, work) in enumerate(batches):
                runner.call_hook("before_test_iter", batch_idx=index, data_batch=batch)
                samples = work.result()
                self.evaluator.process(data_samples=samples, data_batch=batch)
                runner.call_hook(
                    "after_test_iter", batch_idx=index, data_batch=batch, outputs=samples
                )
        metrics = self.evaluator.evaluate(len(self.dataloader.dataset))
        runner.call_hook("after_test_epoch", metrics=metrics)
        runner.call_hook("after_test")
        return metrics

    def _started(self, threads: int, cores: int) -> Generator[tuple[Any, Future], None, None]:
        """Each batch with its prediction, while those of the next few are under way."""
        step, ahead = torch.no_grad()(self.runner.model.test_step), deque[tuple[Any, Future]]()
        gpu = torch.cuda.current_device() if on_gpu() else None

        def take_share() -> None:
            torch.set_num_threads(cores // threads)
            if gpu is not None:  # a new thread starts on the first
                torch.cuda.set_device(gpu)

        try:
            take_share()
            with ThreadPoolExecutor(threads, initializer=take_share) as pool:
                for batch in self.dataloader:
                    ahead.append((batch, pool.submit(step, batch)))
                    if len(ahead) > 2 * threads:
                        yield ahead.popleft()
                yield from ahead
        finally:
            torch.set_num_threads(cores)
