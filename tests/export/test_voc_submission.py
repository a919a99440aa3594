import tarfile

from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.datasets.readers.voc import VOC_CLASSES
from support import photos, run_dino


def export(run, out):
    return main(["export", str(run), "--format", "voc-submission", "--out", str(out)])


def test_the_archive_holds_an_indexed_mask_for_each_test_image(data, tmp_path, capsys):
    (data / "classes.txt").unlink()
    for file in data.glob("Annotations/*.xml"):
        text = file.read_text()
        for shape, name in zip(("disc", "square", "triangle"), VOC_CLASSES[1:], strict=False):
            text = text.replace(shape, name)
        file.write_text(text)
    run, archive = tmp_path / "run", tmp_path / "results.tgz"
    assert run_dino(data, run) == 0
    assert export(run, archive) == 2
    assert "test.txt is missing" in capsys.readouterr().err

    photos(data / "JPEGImages", "2008_000006.jpg", "2008_000011.jpg")
    (data / "ImageSets/Segmentation/test.txt").write_text("2008_000006\n2008_000011\n")
    assert export(run, archive) == 0
    with tarfile.open(archive, "r:gz") as packed:
        folder = "results/VOC2012/Segmentation/comp6_test_cls"
        assert packed.getnames() == [f"{folder}/2008_000006.png", f"{folder}/2008_000011.png"]
        mask = Image.open(packed.extractfile(packed.getnames()[0]))
        assert (mask.mode, mask.size) == ("P", (16, 12))


def test_other_classes_are_refused(dino_run, tmp_path, capsys):
    assert export(dino_run, tmp_path / "results.tgz") == 2
    assert "VOC's 20 classes" in capsys.readouterr().err
