import numpy as np
import pytest
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.datasets.readers import read_collection


def figure(number, out, *arguments):
    return main(["figure", *map(str, (number, *arguments, "--out", out))])


@pytest.mark.parametrize(("number", "columns", "rows"), [(1, 5, 4), (3, 8, 4), (6, 4, 3)])
def test_a_row_for_each_image_and_a_column_for_each_view(
    finished_run, dino_run, tmp_path, number, columns, rows
):
    runs = [finished_run, dino_run][: 1 + (number == 6)]
    assert figure(number, tmp_path / "figure.png", *runs) == 0
    sheet = np.array(Image.open(tmp_path / "figure.png"))
    assert (round((len(sheet) - 22) / 61), sheet.shape[1] / 260) == (rows, columns)
    panels = {sheet[22:70, 260 * column :][:, :260].tobytes() for column in range(columns)}
    assert len(panels) >= columns - 2  # barely trained maps can be alike


def test_chosen_images_and_wrong_input(finished_run, dino_run, shapes, tmp_path, capsys):
    tagged = next(record for record in read_collection(shapes).training if record.tags)
    assert figure(3, tmp_path / "one.jpg", finished_run, "--images", tagged.id) == 0
    assert Image.open(tmp_path / "one.jpg").height == 26 + Image.open(tagged.image).height
    for arguments, message in (
        ((3, tmp_path / "a.png", finished_run, "--images", "gone"), "no tagged image gone"),
        ((3, tmp_path / "a.png", dino_run), "no trained ipm"),
        ((3, tmp_path / "a.svg", finished_run), "must end in"),
        ((3, tmp_path / "one.jpg", finished_run), "exists already"),
    ):
        assert figure(*arguments) == 2
        assert message in capsys.readouterr().err
