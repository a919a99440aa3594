"""However a run is stopped, the same command finishes it with the same result."""

import errno
import multiprocessing
import os
import shutil
import signal
from pathlib import Path

import pytest
import torch

from ipm_wsss.cli.main import main
from support import TINY_DINO, TINY_IRNET, masks_of, run_dino, stages, weights, with_loader_workers

_replace = Path.replace


def killed_at_second_file(arguments, out, stage):
    """Dies with the stage's second file, or its weights, written but not yet renamed."""
    seen = []

    def replace(scratch, target):
        if target.parent == out / stage:
            seen.append(target)
            if len(seen) == 2 or target.name == "weights.pth":
                os.kill(os.getpid(), signal.SIGKILL)
        return _replace(scratch, target)

    Path.replace = replace
    main(arguments)


@pytest.mark.parametrize(
    ("recipe", "options", "fixture"),
    [("dino", TINY_DINO, "dino_run"), ("irnet-ipm", TINY_IRNET, "finished_run")],
)
def test_a_run_killed_in_each_stage_and_moved(recipe, options, fixture, request, shapes, tmp_path):
    whole, out = request.getfixturevalue(fixture), tmp_path / "run"
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["ipm_wsss.register", "ipm_wsss.pipeline.run"])

    def arguments():
        often = ["default_hooks.checkpoint.interval=2"]
        return [
            "run",
            str(shapes),
            "--out",
            str(out),
            "--recipe",
            recipe,
            "--cfg-options",
            *options,
            *often,
        ]

    for stage in stages(whole):
        process = context.Process(
            target=exec,
            args=(Path(__file__).read_text() + _CALL, dict(given=(arguments(), out, stage))),
        )
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL, stage
        assert not (out / "metrics.json").exists() or stage not in stages(out)
        out = Path(shutil.move(out, tmp_path / f"after {stage}"))
    assert main(arguments()) == 0
    for folder in ("masks", "validation"):
        assert masks_of(out / folder) == masks_of(whole / folder)
    torch.testing.assert_close(weights(out, "segmenter"), weights(whole, "segmenter"))
    assert not list(out.rglob("*.part"))


_CALL = "\nkilled_at_second_file(*given)"  # by source: a test module cannot be imported by name


@pytest.mark.parametrize("stage", ["features", "prototypes", "masks"])
def test_a_full_disk(dino_run, shapes, tmp_path, monkeypatch, capsys, stage):
    def replace(scratch, target):
        if target.parent.name == stage and len(list(target.parent.iterdir())) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return _replace(scratch, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert run_dino(shapes, tmp_path, "--until", "masks") == 1
    assert "The disk is full" in capsys.readouterr().err
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("masks/*")}
    assert run_dino(shapes, tmp_path, "--until", "masks") == 0
    assert masks_of(tmp_path / "masks") == masks_of(dino_run / "masks")
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_an_error_in_a_loaders_worker_fails_the_run(data, tmp_path):
    photo = data / "JPEGImages/shapes_0002.jpg"
    content = photo.read_bytes()
    table = content.index(b"\xff\xc4") + 5  # a Huffman table, which only decoding reads
    photo.write_bytes(content[:table] + b"\xff" * 16 + content[table + 16 :])
    words = ["run", data, "--out", tmp_path / "run", "--cfg-options", *TINY_DINO]
    done = with_loader_workers("ipm_wsss.cli.main:main", *words)
    error = done.stderr
    assert done.returncode == 2 and "features" in error and "Traceback" not in error
    assert error.splitlines()[-1].startswith("error: ") and "shapes_0002.jpg" in error
