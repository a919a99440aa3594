"""Whatever is wrong with a command, a finished run stays as it was."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ipm_wsss.cli.main import main
from support import TINY_DINO, TINY_IRNET, contents, masks_of, run_dino

_replace, _mkdir = Path.replace, Path.mkdir


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("masks.model.unsur=0.3", "'masks.model.unsur'. Did you mean 'unsure'"),
        ("model.unsur=0.3", "Did you mean 'model.unsure'"),
        ("seeds.model.test_cfg.treshold=0.4", "Did you mean 'threshold'"),
        ("seeds.model.test_cfg.threshold=45", "threshold cannot be 45. It should be less than"),
        ("seeds.model.test_cfg.threshold=high", "cannot be 'high'"),
        ("prototypes.model.test_cfg.scales=[]", "scales cannot be []"),
        ("seeds.train_cfg.max_epochs=2", "no stage reads this setting"),
        ("masks.model.refiners.crf.crf.step=3", "Did you mean 'steps'"),
        ("masks.model.refiners.crf.crf=3", "is a group of settings"),
        ("masks.model.refiners.crf.type=DenseCRFRefiner", "Did you mean 'DenseCrfRefiner'"),
        ("masks.test_dataloader.dataset.pipeline.0.max_size=9", "Did you mean 'max_side'"),
        ("masks.custom_imports.imports=[no_such_module]", "custom_imports does not work"),
        ("features.backbone.patches=12", "Unknown setting 'features.backbone'"),
        ("features.model.precision=half", "precision cannot be 'half'"),
        ("features.model.backbone.size=tiny", "Unknown DINOv2 size"),
        ("segmenter.train_cfg.epoch=9", "Did you mean 'epochs'"),
        ("segmenter.train_dataloader.batchsize=2", "Did you mean 'batch_size'"),
        ("segmenter.train_dataloader.batch_size=0", "batch_size cannot be 0"),
        ("segmenter.optim_wrapper.optimizer.lr=-1", "lr cannot be -1"),
        ("segmenter.optim_wrapper.optimizer.betas=(2,2)", "stage segmenter do not work"),
        ("segmenter.param_scheduler.0.powr=2", "Did you mean 'power'"),
        ("segmenter.model.test_cfg.crf_sid=99", "Did you mean 'crf_side'"),
        ("segmenter.default_hooks.logger.interval=0", "interval cannot be 0"),
        ("segmenter.randomness.sed=1", "Did you mean 'seed'"),
        ("masks.model.refiners.crff.sharpness=3", "Did you mean 'crf'"),
        ("segmenter.default_hooks.loger.interval=1", "Did you mean 'logger'"),
        ("segmenter.model.test_cfg.mode=slide", "needs a crop_size"),
        ("segmenter.model.backbone.registers=4", "must equal features.model.backbone"),
        ("segmenter.train_dataloader.dataset.inputs.masks=maks", "`run` sets it itself"),
        ("segmenter.default_hooks.weights=None", "`run` sets it itself"),
        ("seeds.load_from={run_dir}/prototypes/weights.pth", "is not filled in"),
        ("features.model.backbone.weights=junk.pth", "junk.pth is damaged"),
        ("seeds.load_from=junk.pth", "junk.pth is damaged"),
        ("seeds.load_from=moved/segmenter/weights.pth", "does not fit BlendedSeeds"),
    ],
)
def test_a_wrong_setting(own_run, shapes, tmp_path, monkeypatch, capsys, option, message):
    monkeypatch.chdir(tmp_path)
    Path("junk.pth").write_text("junk")
    before = contents(own_run)
    assert run_dino(shapes, own_run, options=[option]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert contents(own_run) == before


def test_a_head_that_does_not_fit_its_backbone(own_run, shapes, capsys):
    before, narrow = contents(own_run), ["segmenter.model.backbone.depth=18"]
    assert run_dino(shapes, own_run, "--segmenter", "deeplabv2-r50", options=narrow) == 2
    assert "stage segmenter do not work" in capsys.readouterr().err
    assert contents(own_run) == before


@pytest.mark.parametrize("network", ["seeds.model", "masks.model.refiners.walk.network"])
def test_a_network_that_will_not_fit_the_weights_of_an_earlier_stage(
    data, tmp_path, capsys, network
):
    words = ["run", str(data), "--out", str(tmp_path / "run"), "--recipe", "irnet", "--cfg-options"]
    assert main([*words, *TINY_IRNET, f"{network}.backbone.width=16"]) == 2
    assert "of another shape" in capsys.readouterr().err and not (tmp_path / "run").exists()


def test_nothing_else_is_written_into_a_runs_own_folders(own_run, shapes, capsys):
    assert run_dino(shapes, own_run / "masks/inner") == 2
    assert (
        main(["export", str(own_run), "--format", "coco", "--out", f"{own_run}/masks/a.json"]) == 2
    )
    assert capsys.readouterr().err.count("holds a run's own results") == 2


def test_a_disk_that_is_full_at_the_start(own_run, shapes, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    before = contents(own_run)
    assert run_dino(shapes, own_run, options=["masks.model.unsure=0.3"]) == 2
    assert "GB free" in capsys.readouterr().err
    assert contents(own_run) == before


def test_a_disk_that_fills_in_the_last_stage(dino_run, own_run, shapes, monkeypatch, capsys):
    def replace(scratch, target):
        if target.parent.name == "validation":
            raise OSError(errno.ENOSPC, "No space left on device")
        return _replace(scratch, target)

    before, options = contents(own_run), ["masks.model.unsure=0.3"]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert run_dino(shapes, own_run, options=options) == 1
    del before["run.json"]
    assert before.items() <= contents(own_run).items()
    assert "masks, because model.unsure changed" in capsys.readouterr().err

    assert run_dino(shapes, own_run, options=options) == 0
    said = capsys.readouterr().err
    assert "segmenter: already done" in said and str(own_run / "replaced") in said
    assert masks_of(own_run / "masks") != masks_of(dino_run / "masks")
    for stage in ("masks", "segmenter"):
        assert contents(own_run / "replaced" / stage) == contents(dino_run / stage)
    assert not (own_run / "unfinished").exists()


@pytest.mark.parametrize(
    "words",
    [
        "run loop --out new",
        "run DATA --out loop",
        "run DATA --out loop/run",
        "run DATA --out new --truth loop",
        "run DATA --out new --tags loop",
        "predict RUN loop --out new",
        "predict RUN DATA/JPEGImages --out loop",
        "export RUN --format coco --out loop/masks.json",
        "demo --out loop",
    ],
)
def test_a_loop_of_links(dino_run, shapes, tmp_path, monkeypatch, capsys, words):
    monkeypatch.chdir(tmp_path)
    for name, target in dict(loop="loop", RUN=dino_run, DATA=shapes).items():
        Path(name).symlink_to(target)
    assert main(words.split()) == 2
    assert "loop" in capsys.readouterr().err and not Path("new").exists()


@pytest.mark.parametrize("command", ["run", "predict"])
def test_a_read_only_out(dino_run, shapes, tmp_path, monkeypatch, capsys, command):
    def mkdir(path, *arguments, **options):  # the tests may run as root, whom no permission stops
        if tmp_path not in path.parents:
            return _mkdir(path, *arguments, **options)
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    monkeypatch.setattr(Path, "mkdir", mkdir)
    words = [dino_run, shapes / "JPEGImages"] if command == "predict" else [shapes]
    options = ["--cfg-options", *TINY_DINO] * (command == "run")
    assert main([command, *map(str, words), "--out", str(tmp_path / "out"), *options]) == 2
    assert f"{tmp_path / 'out'}: Read-only file system" in capsys.readouterr().err


def test_progress_bars_can_be_switched_off(shapes, tmp_path):
    program = "import sys; from ipm_wsss.cli.main import main; sys.exit(main())"
    words = ["run", shapes, "--out", tmp_path, "--until", "masks", "--cfg-options", *TINY_DINO]
    done = subprocess.run(
        [sys.executable, "-c", program, *words],
        env=dict(os.environ, TQDM_DISABLE="1"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "%|" not in done.stderr, done.stderr


def test_a_reader_that_stops_listening_gets_no_traceback(shapes):
    program = "import sys; from ipm_wsss.cli.main import main; sys.exit(main())"
    words = [sys.executable, "-c", program, "check", shapes]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"BrokenPipe" not in process.stderr.read()
