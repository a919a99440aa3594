"""Large images, window by window."""

import numpy as np
import pytest
import torch
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from PIL import Image

from ipm_wsss import Segmenter
from ipm_wsss.cli.main import main
from ipm_wsss.models.scale_gauge import ScaleGauge, View
from ipm_wsss.ops.windows import windows
from ipm_wsss.store.masks import read_mask
from ipm_wsss.store.patches import read_patches
from ipm_wsss.structures import Cam
from support import TINY_IRNET, config, run_dino, stages


def test_windows_lie_within_the_image_and_own_each_pixel_once():
    chance = np.random.default_rng(0)
    for height, width, side in chance.integers(1, 60, (200, 3)).tolist():
        places, owners = np.arange(height * width).reshape(height, width), np.zeros((height, width))
        for window in windows((height, width), side):
            assert places[window.seen].shape == (min(side, height), min(side, width))
            assert np.array_equal(places[window.seen][window.inner], places[window.owned])
            owners[window.owned] += 1
        assert (owners == 1).all()


def test_a_tile_without_the_object_stays_empty():
    scores, features = torch.full((1, 8, 32), 0.2), torch.zeros(2, 8, 32)
    scores[0, 2:6, 2:6], features[0] = 1, 1
    features[:, 2:6, 2:6] = torch.tensor([0.0, 1])[:, None, None]
    sample = SegDataSample(metainfo=dict(tile=64))
    sample.seeds = Cam(torch.tensor([1]), scores, torch.tensor(0.5), (64, 256), features)
    photo = torch.zeros(3, 64, 256, dtype=torch.uint8)
    photo[:, 16:48, 16:48] = 200
    MODELS.build(config("dino/masks_voc.py").model).predict([photo], [sample])
    assert torch.equal(sample.pred_sem_seg.data[0] == 1, photo[0] == 200)


def test_a_run_in_tiles_has_a_finer_grid_and_predicts_in_tiles(dino_run, shapes, tmp_path):
    run, name = tmp_path / "run", "features/shapes_0000.npz"
    assert run_dino(shapes, run, "--tile", 24) == 0
    fine, coarse = (read_patches(each / name)[0].attention.numel() for each in (run, dino_run))
    assert fine > 4 * coarse
    assert stages(run)["validation"]["images"] == 3
    mask = Segmenter(run).predict(shapes / "JPEGImages/shapes_0007.jpg")
    assert (mask == read_mask(run / "validation/shapes_0007.png")).all()


def test_a_window_is_predicted_as_it_would_be_alone(run_without_background, shapes):
    photos = [np.array(Image.open(path))[:40, :40] for path in sorted(shapes.glob("JPEGImages/*"))]
    whole = Segmenter(run_without_background, tile=40).predict(np.hstack(photos[:4]))
    alone = Segmenter(run_without_background).predict(photos[0])
    assert whole.shape == (40, 160) and len(np.unique(alone)) > 1
    assert (whole[:, :30] == alone[:, :30]).all()


def test_a_recipe_without_tiles_says_so(shapes, tmp_path, capsys):
    arguments = ["--recipe", "irnet", "--tile", "24", "--cfg-options", *TINY_IRNET]
    assert main(["run", str(shapes), "--out", str(tmp_path / "run"), *arguments]) == 2
    assert "Only the dino recipes" in capsys.readouterr().err


@pytest.mark.parametrize(("whole", "tile", "tiled"), [(3, 0.5, True), (0.5, 3, False)])
def test_tiles_are_chosen_if_they_look_more_like_the_training_images(whole, tile, tiled):
    gauge = ScaleGauge(4)
    gauge.observe(torch.randn(50, 4), [(80, 100)] * 50)
    assert gauge.usual_side() == 100 and gauge.is_large((90, 400)) and not gauge.is_large((200, 90))
    view = torch.ones(4, 2, 2)
    views = View(whole * view, torch.tensor([0.2])), View(tile * view, torch.tensor([0.9]))
    assert gauge.prefers_tiles(views[0], (90, 400), lambda *_: views[1]) == tiled


@pytest.mark.parametrize(
    ("found", "tiled"),
    [([0.2, 0.3, 0, 0.2, 0.2], True), ([0.9, 0, 0, 0, 0], False), ([0.005] * 5, False)],
)
def test_tiles_are_chosen_where_most_windows_hold_what_the_whole_image_lacks(found, tiled):
    gauge, usual = ScaleGauge(4), torch.ones(4, 2, 2)
    gauge.observe(torch.randn(50, 4), [(80, 100)] * 50)
    windows = (View(2 * usual, torch.tensor([0.1, share])) for share in found)
    whole = View(usual, torch.tensor([0.03, 0]))
    assert gauge.prefers_tiles(whole, (900, 900), lambda *_: next(windows)) == tiled
