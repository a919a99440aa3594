import shutil

import numpy as np
import pytest
from mmseg.apis import inference_model, init_model
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.store.masks import read_mask
from support import contents, paint


def predict(run, out, *inputs):
    return main(["predict", str(run), *map(str, inputs), "--out", str(out)])


@pytest.fixture
def photos(shapes, tmp_path):
    folder = tmp_path / "photos"
    (folder / "sub").mkdir(parents=True)
    shutil.copy(shapes / "JPEGImages/shapes_0007.jpg", folder / "sub/IMG 01.v2.JPG")
    Image.new("LA", (700, 9)).save(folder / "wide.png")
    (folder / "._wide.png").write_text("a file manager's litter")
    return folder


def test_masks_mirror_the_folder_and_equal_the_runs_own(finished_run, photos):
    for _ in range(2):  # the second call must not take the first one's masks for photos
        assert predict(finished_run, photos / "out", photos) == 0
    written = sorted(p.relative_to(photos / "out").as_posix() for p in photos.glob("out/**/*.png"))
    assert written == ["sub/IMG 01.v2.png", "wide.png"]
    assert read_mask(photos / "out/wide.png").shape == (9, 700)
    ours = read_mask(photos / "out/sub/IMG 01.v2.png")
    assert (ours == read_mask(finished_run / "validation/shapes_0007.png")).all()


def test_mmsegmentation_loads_the_segmenter(finished_run, shapes):
    folder = finished_run / "segmenter"
    model = init_model(str(folder / "config.py"), str(folder / "weights.pth"), device="cpu")
    mask = inference_model(model, str(shapes / "JPEGImages/shapes_0007.jpg")).pred_sem_seg.data[0]
    assert model.dataset_meta["classes"] == ["background", "disc", "square", "triangle"]
    assert (mask.numpy() == read_mask(finished_run / "validation/shapes_0007.png")).all()


def test_a_photo_is_never_overwritten(finished_run, photos, capsys):
    before = (photos / "wide.png").read_bytes()
    assert predict(finished_run, photos, photos) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert (photos / "wide.png").read_bytes() == before


def test_someone_elses_mask_is_never_overwritten(finished_run, photos, tmp_path):
    Image.new("P", (700, 9), 1).save(tmp_path / "wide.png")
    assert predict(finished_run, tmp_path, photos / "wide.png") == 2
    assert read_mask(tmp_path / "wide.png").all()


def test_two_images_for_one_mask_are_refused(finished_run, photos, tmp_path, capsys):
    Image.new("RGB", (4, 4)).save(photos / "wide.jpg")
    assert predict(finished_run, tmp_path / "out", photos) == 2
    error = capsys.readouterr().err
    assert "wide.jpg" in error and "wide.png" in error


@pytest.mark.parametrize("folder", ["masks", "masks/new", "corrections", "features"])
def test_a_runs_own_folders_take_no_predictions(own_run, shapes, capsys, folder):
    before = contents(own_run)
    assert predict(own_run, own_run / folder, shapes / "JPEGImages") == 2
    assert "holds a run's own results" in capsys.readouterr().err
    assert contents(own_run) == before
    assert predict(own_run, own_run / "predicted", shapes / "JPEGImages/shapes_0000.jpg") == 0


@pytest.mark.parametrize("name", ["wide.png", "wide.overlay.jpg"])
def test_an_edited_prediction_is_never_overwritten(dino_run, photos, tmp_path, capsys, name):
    arguments = [
        "predict",
        str(dino_run),
        str(photos),
        "--out",
        str(tmp_path / "out"),
        "--overlays",
    ]
    assert main(arguments) == 0
    file = tmp_path / "out" / name
    if name.endswith(".png"):
        paint(file, 255)
    else:
        with Image.open(file) as overlay:
            overlay.paste("red", (0, 0, 8, 8))
            overlay.save(file, comment=overlay.info["comment"])
    before = contents(tmp_path / "out")
    assert main(arguments) == 2
    assert f"{name} was edited" in capsys.readouterr().err
    assert contents(tmp_path / "out") == before


def test_deep_copies_are_seen_alike_and_other_files_are_named(dino_run, shapes, tmp_path, capsys):
    grey = np.array(Image.open(shapes / "JPEGImages/shapes_0007.jpg").convert("L"))
    grey[0, :2] = 0, 255
    copies = {"plain.gif": grey, "ten.tif": grey * 4.012, "float.tif": grey / np.float32(255)}
    copies["ten.tif"] = copies["ten.tif"].round().astype(np.uint16)
    (tmp_path / "in").mkdir()
    for name, levels in copies.items():
        Image.fromarray(levels).save(tmp_path / "in" / name)
    (tmp_path / "in/raw.cr2").write_text("a camera's own format")
    assert predict(dino_run, tmp_path / "out", tmp_path / "in", "--overlays") == 0
    assert "raw.cr2" in capsys.readouterr().err
    assert sorted(file.stem for file in tmp_path.glob("out/*.png")) == ["float", "plain", "ten"]
    assert len({file.read_bytes() for file in tmp_path.glob("out/*.overlay.jpg")}) == 1
