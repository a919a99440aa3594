import json
import subprocess
import sys

import pytest

from ipm_wsss.cli.main import main


@pytest.mark.network
def test_the_demo_learns_the_shapes(tmp_path, capsys):
    """With real pretrained weights, so it shows learning."""
    brief = ["train_cfg.min_iters=120", "segmenter.model.backbone.patches=192"]
    brief.append("features.model.backbone.patches=192")
    assert main(["demo", "--out", str(tmp_path), "--cfg-options", *brief]) == 0
    stages = json.loads((tmp_path / "metrics.json").read_text())["stages"]
    assert stages["masks"]["mIoU"] > max(stages["seeds"]["mIoU"], 75)
    assert stages["validation"]["mIoU"] > 75
    printed = capsys.readouterr().out
    assert f"{stages['validation']['mIoU']:.1f}" in printed and str(tmp_path / "masks") in printed


def test_score_agrees_with_the_run(finished_run, shapes, capsys):
    folders = [str(finished_run / "masks"), str(shapes / "SegmentationClass")]
    assert main(["score", *folders, "--classes", str(finished_run / "classes.txt"), "--json"]) == 0
    recorded = json.loads((finished_run / "metrics.json").read_text())["stages"]["masks"]
    del recorded["seconds"]
    assert json.loads(capsys.readouterr().out) == recorded


def test_check_prints_classes_and_tags_in_index_order(data, capsys):
    (data / "ImageSets/Segmentation/train.txt").write_text("shapes_0000\n")
    objects = "<object><name>triangle</name></object><object><name>disc</name></object>"
    (data / "Annotations/shapes_0000.xml").write_text(f"<annotation>{objects}</annotation>")
    assert main(["check", str(data), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "classes": ["disc", "square", "triangle"],
        "images": {"shapes_0000.jpg": ["disc", "triangle"]},
    }


def test_check_names_every_unreadable_image(data, capsys):
    for number in (1, 4):
        (data / f"JPEGImages/shapes_000{number}.jpg").write_text("not an image")
    assert main(["check", str(data)]) == 2
    error = capsys.readouterr().err
    assert "shapes_0001" in error and "shapes_0004" in error


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import ipm_wsss.cli.main", "torch"),
        ("import ipm_wsss.export.coco", "torch"),
        ("import ipm_wsss; ipm_wsss.ops.dense_crf", "mmengine"),
    ],
)
def test_light_imports_stay_light(statement, absent):
    program = f"{statement}; import sys; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(
    ("broken", "error", "remedy"),
    [
        ("mmengine", "ModuleNotFoundError(name='mmengine')", 'pip install "ipm-wsss[openmmlab]"'),
        (
            "cv2",
            "ImportError('libGL.so.1: cannot open shared object file')",
            "opencv-python-headless",
        ),
    ],
)
def test_an_incomplete_environment_is_told_its_remedy(tmp_path, broken, error, remedy):
    (tmp_path / f"{broken}.py").write_text(f"raise {error}")
    program = "import sys; from ipm_wsss.cli.main import main; sys.exit(main(['demo']))"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1 and remedy in done.stderr and done.stderr.count("\n") == 1
