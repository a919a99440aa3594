import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from ipm_wsss.cli.main import main
from ipm_wsss.engine.config import lookup
from ipm_wsss.evaluation.thresholds import best_threshold
from ipm_wsss.paper.published import BY_CLASS
from ipm_wsss.paper.tables import Study
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.plan import plan
from ipm_wsss.store.cams import write_cam
from ipm_wsss.store.masks import write_mask
from ipm_wsss.structures import Cam
from support import config, skipped, stages, tiny, weights


def table(capsys, number, data, out, *arguments):
    """The printed table, as lists of cells by the first of each line."""
    words = [str(word) for word in (number, data, "--out", out, *arguments)]
    assert main(["table", *words, "--cfg-options", *tiny("irnet")]) == 0
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return {first: rest for first, *rest in cells}


def test_tables_share_their_runs_and_print_what_those_scored(data, tmp_path, capsys):
    (data / "SegmentationClass/shapes_0000.png").unlink()
    out, rows = tmp_path / "tables", ("--rows", "irnet-ipm")
    second = table(capsys, 2, data, out, *rows)
    scores = [f"{stages(out / 'irnet-ipm')[name]['mIoU']:.1f}" for name in ("seeds", "masks")]
    assert second["irnet-ipm (IPM-CP)"] == [*scores, "52.5", "68.1"]
    assert len(list(out.glob("irnet-ipm/masks/*"))) == 6  # only those that are scored
    assert len(list(out.glob("irnet-ipm/seeds/*"))) == 7  # the edges train on these
    assert not (out / "irnet-ipm/classifier").exists()

    third, first = (table(capsys, number, data, out, *rows) for number in (3, 1))
    validation = stages(out / "irnet-ipm")["validation"]
    assert third["irnet-ipm (IPM-CP)"] == [f"{validation['mIoU']:.1f}", "65.7", "66.0"]
    assert first["background"] == [f"{validation['IoU']['background']:.1f}", "88.2"]
    assert first["disc"][1] == "-" and first["IoU on val"][0] == "irnet-ipm (IPM-CP)"

    assert table(capsys, 2, data, out, *rows) == second
    main(["table", "3", str(data), "--out", str(out), *rows, "--cfg-options", *tiny("irnet")])
    assert skipped(capsys)[-3:] == ["masks", "segmenter", "validation"]


def test_table_4_varies_the_seed_and_names_each_rows_ipm(data, tmp_path, capsys):
    out, rows = tmp_path / "tables", ["classical", "one-branch", "full", "cp-full"]
    printed = table(capsys, 4, data, out, "--seeds", "2", "--rows", ",".join(rows))
    assert [printed[row][0] for row in rows] == ["-", "IPM", "IPM", "IPM-CP"]
    assert [printed[row][-1] for row in rows] == ["48.3", "49.7", "52.5", "-"]
    runs = [stages(out / name)["seeds"]["mIoU"] for name in ("irnet-ipm", "irnet-ipm-seed1")]
    assert printed["cp-full"][1:3] == [f"{runs[0]:.1f}, {runs[1]:.1f}", f"{np.mean(runs):.1f}"]

    trained = [weights(folder.parent, "ipm") for folder in out.glob("*/ipm")]
    assert len({each["neck.fusion.0.0.weight"].numpy().tobytes() for each in trained}) == 6
    assert "neck.fusion.1.0.weight" not in weights(out / "irnet-ipm-one-branch", "ipm")


@pytest.mark.parametrize("schedule", ["short", "paper"])
def test_each_row_trains_its_own_ipm_on_the_tables_classifier(schedule, monkeypatch):
    def planned(study, recipe, name, **changes):
        options = {f"ipm.{key}": value for key, value in changes.items()}
        options = {**study.choices.options, **options}
        return plan(Choices(recipe, schedule, options=options), {"ipm"})[-1].config

    monkeypatch.setattr(Study, "seed_scores", planned)
    study = Study(Path(), Path(), Choices(schedule=schedule))
    classifier = config(f"irnet/cam_r50_{schedule}_voc.py")
    for row, source in (("full", "paper"), ("cp-full", "short")):
        found, wanted = study.ablation(row), config(f"ipm/ipm-irnet_r50_{source}_voc.py")
        for key in ("model.neck", "model.branch_head", "optim_wrapper", "train_cfg.epochs"):
            assert lookup(found, key) == lookup(wanted, key)
        assert found.train_dataloader.batch_size == wanted.train_dataloader.batch_size
        assert found.train_dataloader.dataset == classifier.train_dataloader.dataset
        assert found.model.test_cfg.scales == classifier.model.test_cfg.scales
    faster = Choices(schedule=schedule, options={"ipm.optim_wrapper.optimizer.lr": 0.1})
    found = Study(Path(), Path(), faster).ablation("passed-on")
    assert found.model.neck.passed_on and found.optim_wrapper.optimizer.lr == 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rows", "irnet,saem"], "Did you mean 'seam'"),
        (["--cfg-options", "model.bakbone=1"], "no stage of any row"),
        ([], "SegmentationClass"),
    ],
)
def test_wrong_input_stops_a_table_before_it_starts(data, tmp_path, capsys, arguments, message):
    shutil.rmtree(data / "SegmentationClass")
    assert main(["table", "2", str(data), "--out", str(tmp_path / "out"), *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_papers_classes_average_to_its_means():
    for *classes, printed in (row.values() for row in BY_CLASS.values()):
        assert np.mean(classes) == pytest.approx(printed, abs=0.1)


def test_the_best_threshold_parts_the_object_from_its_halo(tmp_path):
    scores = torch.tensor([[[1.0, 0.42, 0.38, 0.0]]])
    write_cam(tmp_path / "a.npz", Cam(torch.tensor([2]), scores, torch.tensor(0.1), (1, 4)))
    write_mask(tmp_path / "a.png", np.array([[2, 2, 0, 0]], np.uint8))
    assert best_threshold(tmp_path, {"a": tmp_path / "a.png"}, "abc") == (0.4, 100)
