"""The stages by hand, as docs/stages.md gives them, with two ranks against one."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
import torch

from ipm_wsss.engine import runner
from ipm_wsss.engine.config import parse_options
from ipm_wsss.errors import InputError
from ipm_wsss.evaluation.folders import score_folders
from ipm_wsss.store.classes import read_classes
from ipm_wsss.store.weights import read_checkpoint
from support import ROOT, by_hand_options, config, masks_of, two_ranks, with_loader_workers

pytestmark = two_ranks

CAM, IPM = "irnet/cam_r50_short_voc.py", "ipm/ipm-irnet_r50_short_voc.py"
CONFIDENT, EDGE = "irnet/confident_short_voc.py", "irnet/edge_r50_short_voc.py"
WALK, DEEPLAB = "irnet/walk_r50_short_voc.py", "deeplabv2/deeplabv2_r50_short_voc.py"


def options(name, data, run):
    return [f"data_root={data}", f"run_dir={run}", *by_hand_options(name)]


def command(script, name, data, run, *arguments):
    words = [ROOT / "tools" / script, ROOT / "configs" / name, *arguments, "--cfg-options"]
    return [*map(str, words), *options(name, data, run)]


def tool(*arguments):
    done = subprocess.run(command(*arguments), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def in_process(name, data, run, **more):
    return config(name, **parse_options(options(name, data, run)) | more)


def losses(work_dir):
    (log,) = work_dir.glob("*/vis_data/scalars.json")
    return [json.loads(line)["loss"] for line in log.read_text().splitlines()]


@pytest.fixture(scope="module")
def by_hand(shapes, tmp_path_factory):
    run = tmp_path_factory.mktemp("by hand")
    tool("dist_train.sh", CAM, shapes, run, 2)
    tool("dist_train.sh", IPM, shapes, run, 2)
    tool("test.sh", IPM, shapes, run, run / "ipm/weights.pth")
    tool("test.sh", CONFIDENT, shapes, run)
    tool("dist_train.sh", EDGE, shapes, run, 2)
    tool("test.sh", WALK, shapes, run, "--out", run / "masks.json")
    tool("dist_train.sh", DEEPLAB, shapes, run, 2)
    printed = tool("test.sh", DEEPLAB, shapes, run, run / "segmenter/weights.pth")
    (run / "printed.txt").write_text(printed)
    return run


def test_the_last_stage_prints_the_score_of_the_masks_it_wrote(by_hand, shapes):
    classes = read_classes(shapes / "classes.txt")
    score = score_folders(by_hand / "validation", shapes / "SegmentationClass", classes)
    lines = [line.split() for line in (by_hand / "printed.txt").read_text().splitlines()]
    assert ["mIoU", "(3", "images)", f"{score['mIoU']:.2f}"] in lines
    assert ["background", f"{score['IoU']['background']:.2f}"] in lines


@pytest.mark.parametrize(
    ("name", "stage"), [(CAM, "classifier"), (IPM, "ipm"), (EDGE, "edges"), (DEEPLAB, "segmenter")]
)
def test_one_rank_has_the_losses_and_weights_of_two(by_hand, shapes, tmp_path, name, stage):
    runner.train(in_process(name, shapes, by_hand, work_dir=str(tmp_path)))
    assert len(losses(tmp_path)) == 3
    assert losses(tmp_path) == pytest.approx(losses(by_hand / stage), rel=1e-3)
    one, two = (
        read_checkpoint(d / "weights.pth")["state_dict"] for d in (tmp_path, by_hand / stage)
    )
    # Adam turns rounding in a near-zero gradient into a whole step, so compare on average.
    assert torch.cat([(one[key] - two[key]).abs().flatten() for key in one]).mean() < 1e-6


def test_loader_workers_change_nothing(by_hand, shapes, tmp_path):
    def in_workers(action, name, folder):
        words = [*command(f"{action}.py", name, shapes, by_hand)[1:], folder]
        done = with_loader_workers(f"ipm_wsss.cli.tools:{action}", *words)
        assert done.returncode == 0, done.stderr

    in_workers("train", EDGE, f"edges_dir={tmp_path}")
    assert losses(tmp_path) == pytest.approx(losses(by_hand / "edges"), rel=1e-3)
    in_workers("test", CONFIDENT, f"confident_dir={tmp_path / 'confident'}")
    assert masks_of(tmp_path / "confident") == masks_of(by_hand / "confident")


def test_two_ranks_write_the_masks_of_one(by_hand, shapes, tmp_path):
    (tmp_path / "edges").symlink_to(by_hand / "edges")
    tool("dist_test.sh", IPM, shapes, tmp_path, by_hand / "ipm/weights.pth", 2)
    tool("dist_test.sh", WALK, shapes, tmp_path, 2, "--out", tmp_path / "masks.json")
    masks = masks_of(tmp_path / "masks")
    assert len(masks) == 7 and len({value for m in masks.values() for r in m for value in r}) > 1
    assert masks == masks_of(by_hand / "masks")
    assert (tmp_path / "masks.json").read_text() == (by_hand / "masks.json").read_text()


def on_two_nodes(arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        shared = dict(os.environ, PORT=str(probe.getsockname()[1]), NNODES="2", OMP_NUM_THREADS="1")
    nodes = [subprocess.Popen(arguments, env=dict(shared, NODE_RANK=rank)) for rank in "01"]
    try:
        assert [node.wait(timeout=300) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.terminate()


def test_two_nodes_train_and_write_masks_as_one_does(by_hand, shapes, tmp_path):
    (tmp_path / "masks").symlink_to(by_hand / "masks")
    on_two_nodes(command("dist_train.sh", DEEPLAB, shapes, tmp_path, 1))
    assert losses(tmp_path / "segmenter") == pytest.approx(losses(by_hand / "segmenter"))
    weights = str(tmp_path / "segmenter/weights.pth")
    on_two_nodes(command("dist_test.sh", DEEPLAB, shapes, tmp_path, weights, 1))
    runner.test(in_process(DEEPLAB, shapes, tmp_path / "one", load_from=weights))
    assert len(masks_of(tmp_path / "validation")) == 3
    assert masks_of(tmp_path / "validation") == masks_of(tmp_path / "one/validation")


def test_no_weight_stays_random_in_silence(by_hand, shapes, tmp_path):
    with pytest.raises(InputError, match="needs a checkpoint"):
        runner.test(in_process(CAM, shapes, tmp_path))
    with pytest.raises(InputError, match="does not fit IpmClassifier"):
        wrong = str(by_hand / "classifier/weights.pth")
        runner.test(in_process(IPM, shapes, tmp_path, load_from=wrong))


def test_weights_for_other_classes_are_refused(by_hand, data, tmp_path):
    (data / "classes.txt").write_text("square\ndisc\ntriangle\n")
    weights = str(by_hand / "classifier/weights.pth")
    with pytest.raises(InputError, match="trained for other classes"):
        runner.test(in_process(CAM, data, tmp_path, load_from=weights))


_LIST_THREADS_AT_EXIT = """
import atexit, pathlib
names = lambda: [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
atexit.register(lambda: print(f"gloo threads: {sum('gloo' in name for name in names())}"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_thread_of_gloo_outlives_a_rank(shapes, tmp_path, monkeypatch):
    """One that does aborts the process now and then, after the training has succeeded."""
    (tmp_path / "at_exit.py").write_text(_LIST_THREADS_AT_EXIT)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    words = command("dist_train.sh", CAM, shapes, tmp_path, 2)
    words.append("custom_imports.imports=[ipm_wsss.register,at_exit]")
    printed = subprocess.run(words, capture_output=True, text=True, timeout=300, check=True).stdout
    assert re.findall(r"gloo threads: (\d+)", printed) == ["0", "0"]
