import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from ipm_wsss.cli.main import main
from ipm_wsss.engine import device, loaders
from ipm_wsss.errors import InputError
from support import ROOT, config, run_dino


@pytest.fixture
def card(monkeypatch):
    """Describes a machine with one NVIDIA GPU, by what torch would say of it."""

    def plug_in(capability=(9, 0), driver=True):
        answers = dict(is_available=driver, get_device_capability=capability, device_count=1)
        answers |= dict(get_arch_list=["sm_75", "sm_90"], get_device_name="Card 1")
        for name, answer in answers.items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(shutil, "which", lambda _: "nvidia-smi")
        monkeypatch.setattr(device, "has_bfloat16", lambda _: False)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        device._obstacle.cache_clear()

    yield plug_in
    device._obstacle.cache_clear()


def test_a_working_gpu_is_used_and_named_unless_the_cpu_is_asked_for(card):
    card()
    with device.using("cpu"):
        assert not device.on_gpu() and "GPU" not in device.described()
    assert device.on_gpu() and "Card 1" in device.described()
    with pytest.raises(InputError, match="only 1 GPUs"), device.using("cuda:1"):
        pass
    with pytest.raises(InputError, match="--nproc"), device.using("cuda:0", nproc=2):
        pass
    assert device.chosen() == torch.device("cuda")


@pytest.mark.parametrize(
    ("machine", "reason"),
    [(dict(capability=(7, 0)), "no kernels for the Card 1"), (dict(driver=False), "update the")],
)
def test_a_gpu_that_cannot_work_gets_one_line_with_the_remedy(card, machine, reason):
    card(**machine)
    line = device.described()
    assert not device.on_gpu() and reason in line and "pytorch.org" in line and "\n" not in line
    with pytest.raises(InputError, match=reason), device.using("cuda"):
        pass


def test_commands_take_a_device_and_refuse_an_unknown_one(own_run, shapes, tmp_path, capsys):
    assert run_dino(shapes, tmp_path / "new", "--device", "gpu") == 2
    assert "cuda:N" in capsys.readouterr().err and not (tmp_path / "new").exists()
    words = ["predict", own_run, shapes / "JPEGImages", "--out", tmp_path / "masks", "--device"]
    assert main([*map(str, words), "cuda:99"]) == 2
    assert main([*map(str, words), "cpu"]) == 0
    assert "Device: the CPU" in capsys.readouterr().err and any(tmp_path.glob("masks/*.png"))


@pytest.mark.parametrize(
    ("platform", "shared_bytes", "workers"),
    [("linux", 8e9, 12), ("linux", 64e6, 0), ("darwin", 8e9, 0), ("win32", 8e9, 0)],
)
def test_a_gpu_gets_batches_and_the_workers_that_the_machine_allows(
    card, monkeypatch, platform, shared_bytes, workers
):
    card()
    settings = config("dino/features_voc.py")
    monkeypatch.setattr(loaders, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=shared_bytes))
    loaders.fit_loaders(settings)
    loader = settings.test_dataloader
    assert (loader.num_workers, loader.batch_size) == (workers, 32)


@pytest.mark.slow
@pytest.mark.skipif(
    torch.cuda.is_available() or not torch.version.cuda or torch.__version__ < "2.11",
    reason="needs a recent CUDA build of torch, and no GPU",
)
def test_every_stage_runs_on_a_pretended_gpu_and_seldom_waits_for_it(shapes, tmp_path):
    command = [sys.executable, ROOT / "tests/pretend_gpu.py", shapes, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    stages = json.loads(done.stdout.splitlines()[-1])
    assert len(stages) == 26
    # MMEngine's preprocessor waits twice for each image. The encoder adds nothing to that.
    features = stages["dino features"]
    assert (features["images"], features["waits"]) == (7, 14) and features["operations"] < 220
    for name, batch in stages.items():
        assert batch["waits"] <= 5 + 9 * batch["images"], name
    for name in ("dino features", "dino validation", "irnet-ipm validation"):
        assert not stages[name]["beyond_mps"], name
