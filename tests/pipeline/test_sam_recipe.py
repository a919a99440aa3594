"""Segment Anything in a run, as a tiny random network."""

import json
import shutil

import numpy as np
import pytest
from mmseg.apis import inference_model, init_model

from ipm_wsss.cli.main import main
from ipm_wsss.models.sam import SAM_WEIGHTS
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.plan import plan
from ipm_wsss.store.instances import read_instances
from ipm_wsss.store.masks import read_mask
from support import masks_of, run_dino, weights

pytest.importorskip("transformers")

TINY_SAM = ["sam.model.refiner.sam_weights=None", "sam.model.refiner.side=64"]


def run_sam(data, out, least_fit, *arguments):
    options = [*TINY_SAM, f"sam.model.least_fit={least_fit}", "model.test_cfg.least_peak=0"]
    assert run_dino(data, out, "--recipe", "dino-sam", *arguments, options=options) == 0
    classes = json.loads((out / "metrics.json").read_text())["classes"]
    return {judged["sam"]["used"] for judged in classes.values()}


@pytest.mark.parametrize("recipe", ["dino", "irnet-ipm", "seam", "eps"])
def test_any_recipe_takes_the_refiner_and_only_then_has_weights_that_saw_masks(recipe):
    plain, refined = (plan(Choices(recipe, refiners=r)) for r in (["crf"], ["crf", "sam"]))
    assert not any(stage.mask_trained_weights for stage in plain)
    seen = {stage.name: stage.mask_trained_weights for stage in refined}
    assert seen["sam"] == seen["masks"] == {SAM_WEIGHTS}
    assert "sam" in next(stage for stage in refined if stage.name == "masks").reads


def test_the_trial_decides_for_the_masks_and_for_predictions(dino_run, own_run, shapes, tmp_path):
    assert run_sam(shapes, own_run, 1, "--until", "masks") == {False}
    assert masks_of(own_run / "masks") == masks_of(dino_run / "masks")

    assert run_sam(shapes, own_run, 0) == {True}
    assert weights(own_run, "segmenter")["refiner.suited"].all()
    assert any(read_instances(file) is not None for file in own_run.glob("masks/*"))
    shutil.rmtree(own_run / "sam")  # the segmenter's folder is all that predictions need
    folder, photo = own_run / "segmenter", str(shapes / "JPEGImages/shapes_0007.jpg")
    own = read_mask(own_run / "validation/shapes_0007.png")
    assert main(["predict", str(own_run), photo, "--out", str(tmp_path / "new")]) == 0
    assert np.array_equal(read_mask(tmp_path / "new/shapes_0007.png"), own)
    model = init_model(str(folder / "config.py"), str(folder / "weights.pth"), device="cpu")
    assert np.array_equal(inference_model(model, photo).pred_sem_seg.data[0], own)
