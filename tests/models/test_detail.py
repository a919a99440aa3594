"""The decoder that sees pixels, and what it trains on."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch.testing import assert_close

from ipm_wsss.datasets import loading
from ipm_wsss.datasets.pixels import SamplePixels
from ipm_wsss.models.heads.detail import DetailHead
from ipm_wsss.ops.colours import COLOUR_CHANNELS, colour_features
from ipm_wsss.ops.snap import snap_to_edges
from ipm_wsss.store.masks import read_mask, write_mask
from support import config


def cracked(folder):
    """A dark line of three pixels, in patches of sixteen that hardly differ."""
    mask = np.zeros((48, 64), np.uint8)
    mask[:, 20:23] = 1
    write_mask(folder / "a.png", mask)
    photo = (
        np.random.default_rng(0).integers(150, 170, (48, 64, 3)) - 90 * mask[..., None]
    ).astype(np.uint8)
    features = F.normalize(1 + 0.1 * torch.randn(8, 3, 4), dim=0)
    sizes = dict(img_shape=mask.shape, ori_shape=mask.shape)
    return mask, dict(sizes, image_id="a", img=photo, features=features, inputs=dict(masks=folder))


def dense_inputs(results):
    rgb = torch.from_numpy(results["img"]).permute(2, 0, 1).flip(0)[None].float()
    return results["features"][None], colour_features(rgb)


def test_a_drawn_pixel_has_the_inputs_that_it_has_in_a_prediction(tmp_path):
    mask, results = cracked(tmp_path)
    features, colours = dense_inputs(results)
    dense = torch.cat([F.interpolate(features, mask.shape, mode="bilinear"), colours], 1)[0]
    np.random.seed(0)
    drawn = SamplePixels(2000)(dict(results))
    gaps = (drawn["features"][:, 0, :200, None] - dense.flatten(1)[:, None]).abs().amax(dim=0)
    assert gaps.amin(dim=1).max() < 1e-3
    assert (mask.ravel()[gaps.argmin(dim=1)] == drawn["gt_seg_map"][0, :200]).all()
    rare = torch.from_numpy(drawn["gt_seg_map"] == 1)
    assert rare.float().mean() > 3 * mask.mean()
    assert_close((drawn["pixel_areas"] * rare).mean().item(), mask.mean(), atol=0, rtol=0.2)


def test_a_mask_is_decoded_once_for_all_epochs_unless_it_changes(tmp_path, monkeypatch):
    (mask, results), reads = cracked(tmp_path), []
    monkeypatch.setattr(loading, "read_mask", lambda path: reads.append(path) or read_mask(path))
    for _ in range(2):
        assert SamplePixels(50)(dict(results))["gt_seg_map"].max() == 1
    write_mask(tmp_path / "a.png", 2 * mask)
    assert SamplePixels(50)(dict(results))["gt_seg_map"].max() == 2 and len(reads) == 2


@pytest.mark.parametrize("size", [(3, 4), (31, 50), (2, 9)])
@pytest.mark.parametrize(("halved", "gap"), [(False, 1e-5), (True, 0.03)])
def test_the_logits_band_by_band_are_the_plain_ones(size, halved, gap):
    head, values = DetailHead([8], 3).eval(), torch.tensor([0, 2])
    inputs = torch.randn(2, 8, 3, 4), torch.randn(2, COLOUR_CHANNELS, *size)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=halved):
        banded = head(inputs, values)
    assert_close(banded.float(), head(inputs, values), atol=gap, rtol=gap / 3)


def test_a_rare_class_that_is_thinner_than_a_patch_is_learnt(tmp_path):
    (_, results), head = cracked(tmp_path), DetailHead([8], 2)
    optimiser = torch.optim.AdamW(head.parameters(), 0.02)
    np.random.seed(0)
    for _ in range(120):
        drawn = SamplePixels(128)(dict(results))
        sample = SegDataSample(pixel_areas=drawn["pixel_areas"])
        sample.gt_sem_seg = PixelData(data=torch.from_numpy(drawn["gt_seg_map"])[None].long())
        optimiser.zero_grad()
        logits = head(drawn["features"][None].split([8, COLOUR_CHANNELS], dim=1))
        head.loss_by_feat(logits, [sample])["loss_ce"].backward()
        optimiser.step()
    found = head.eval()(dense_inputs(results))[0].argmax(dim=0)
    assert found[:, 20:23].all() and found.sum() == found[:, 20:23].sum()


@pytest.mark.parametrize(("has_background", "kept"), [(True, [0, 1]), (False, [1])])
def test_a_class_that_is_nowhere_sure_is_left_out(has_background, kept):
    options = {"model.test_cfg.has_background": has_background, "model.backbone.weights": None}
    model = config("dino/segmenter_voc.py", **options).model
    probs = torch.tensor([[[0.01, 0.2]], [[0.98, 0.1]], [[0.01, 0.7]]])
    assert MODELS.build(model).contending(probs.log()).nonzero()[:, 0].tolist() == kept


def test_a_label_that_the_crf_would_erase_is_kept():
    logits, photo = torch.zeros(2, 20, 20), torch.zeros(20, 20, 3, dtype=torch.uint8)
    logits[0], logits[1, :, 9] = 1, 2
    assert not snap_to_edges(photo, logits).argmax(dim=0).any()
    assert torch.equal(snap_to_edges(photo, logits, keep=0.1).argmax(dim=0), logits.argmax(dim=0))
