import numpy as np
import pytest
from PIL import Image

import ipm_wsss
from ipm_wsss.engine.config import parse_options
from ipm_wsss.store.masks import read_mask
from support import TINY_DINO, masks_of


def test_run_makes_the_commands_masks(dino_run, shapes, tmp_path):
    options = parse_options(TINY_DINO)
    metrics = ipm_wsss.run(str(shapes), str(tmp_path), until_masks=True, cfg_options=options)
    assert metrics["stages"]["masks"]["images"] == 7
    assert masks_of(tmp_path / "masks") == masks_of(dino_run / "masks")


def test_a_segmenter_takes_a_path_a_picture_or_an_array(dino_run, shapes):
    segmenter, path = ipm_wsss.Segmenter(dino_run), shapes / "JPEGImages/shapes_0007.jpg"
    own = read_mask(dino_run / "validation/shapes_0007.png")
    for photo in (path, str(path), Image.open(path), np.array(Image.open(path))):
        assert (segmenter.predict(photo) == own).all()
    assert segmenter.classes == ["background", "disc", "square", "triangle"]
    assert segmenter.overlay(path).size == own.shape[::-1]
    with pytest.raises(ipm_wsss.InputError, match="must be uint8"):
        segmenter.predict(np.zeros((4, 4, 3)))
