import torch
from mmseg.registry import MODELS

from ipm_wsss.ops.maps import to_mask
from ipm_wsss.structures import Cam
from support import TINY_BACKBONE, config


def bands(*colours):
    """An image of upright bands, 16 pixels wide and high."""
    row = torch.tensor(colours, dtype=torch.uint8).repeat_interleave(16)
    return row[None, :, None].expand(16, -1, 3)


def cam_of(*scores):
    row = torch.tensor(scores).repeat_interleave(4)
    return Cam(torch.tensor([7]), row.expand(1, 4, -1), torch.tensor(0.2), (16, 16 * len(scores)))


def walk_refiner(edge):
    settings = config("irnet/walk_r50_paper_voc.py").model.refiners.walk
    settings.network.backbone.update(TINY_BACKBONE)
    refiner = MODELS.build(settings)
    refiner.network.edges = lambda *_: edge
    return refiner


def test_confident_labels_are_unsure_between_the_thresholds():
    labeller = MODELS.build(config("irnet/confident_paper_voc.py").model)
    labels = labeller.label(bands(0, 120, 240), cam_of(0.9, 0.2, 0.0))
    assert labels.tolist() == [[7] * 16 + [255] * 16 + [0] * 16] * 16


def test_the_walk_fills_a_seeded_region_up_to_its_edge():
    edge = torch.zeros(4, 12)
    edge[:, 8] = 1
    mask = to_mask(walk_refiner(edge)(bands(0, 0, 0), cam_of(1.0, 0.0, 0.0)))
    assert mask[:, :32].eq(7).all() and mask[:, 34:].eq(0).all()


def test_a_dead_cam_walks_to_background():
    walked = walk_refiner(torch.zeros(4, 8))(bands(0, 0), cam_of(0.0, 0.0))
    assert walked.scores.eq(0).all() and to_mask(walked).eq(0).all()


def test_the_crf_refiner_snaps_to_colour():
    image, cam = bands(0, 200), cam_of(0.6, 0.1)
    assert to_mask(cam)[0, 16] == 7
    refined = MODELS.build(dict(type="DenseCrfRefiner"))(image, cam)
    assert to_mask(refined).tolist() == [[7] * 16 + [0] * 16] * 16


def test_affinitynets_labels_are_unsure_between_the_two_powers():
    labeller = MODELS.build(config("seam/confident_paper_voc.py").model)
    labels = labeller.label(bands(0, 120, 240), cam_of(0.9, 0.15, 0.02))  # 0.85^4 > 0.15 > 0.85^24
    assert labels.tolist() == [[7] * 16 + [255] * 16 + [0] * 16] * 16


def test_affinitynets_walk_averages_each_region_background_included():
    settings = config("seam/walk_r38_paper_voc.py").model.refiners.walk
    settings.network.backbone.width = 1
    refiner = MODELS.build(dict(settings, steps=1000))
    regions = torch.tensor([0.0, 0, 0, 0, 50, 50]).expand(1, 1, 2, 6)
    refiner.network.tensors = lambda _: regions
    seeds = torch.tensor([0.8, 0.8, 0, 0, 0, 0]).repeat_interleave(8).expand(1, 16, -1)
    walked = refiner(bands(0, 0, 0), Cam(torch.tensor([7]), seeds, torch.tensor(0.2), (16, 48)))
    torch.testing.assert_close(walked.scores[0, 0, [0, 24, 47]], torch.tensor([0.4, 0.4, 0]))
    expected = torch.tensor([0.5, 0.5, 1]) + 0.2**6 / 2 * torch.tensor([1, 1, 0])
    torch.testing.assert_close(walked.background[0, [0, 24, 47]], expected)
