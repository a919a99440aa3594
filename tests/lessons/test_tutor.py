"""What corrections teach, on made-up scans: an organ, and in half of them a spot within it."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mmseg.registry import MODELS

from ipm_wsss.datasets.loading import PackTaggedInputs
from ipm_wsss.datasets.pixels import SamplePixels
from ipm_wsss.lessons.sampling import HINTED, MENDED, UNMARKED, SampleLesson
from ipm_wsss.store.masks import write_mask
from support import config

GRID, SIDE, CHANNELS, IMAGES = 8, 32, 64, 24
BACKBONE = dict(type="DinoV2", size=(CHANNELS, 1, CHANNELS, False), depths=(1,))
MENDED_IDS = range(1, 10, 2)


def scan(number):
    """What each patch shows (nothing, organ, spot), and its features."""
    kinds, (top, left) = torch.zeros(GRID, GRID, dtype=torch.long), torch.randint(1, 5, (2,))
    kinds[1:-1, 1:-1] = 1
    kinds[top : top + 3, left : left + 3] = 1 + number % 2
    features = F.one_hot(kinds, CHANNELS) + 0.05 * torch.randn(GRID, GRID, CHANNELS)
    features[..., 3] += number % 2  # an encoder mixes the whole image into every patch
    return kinds, F.normalize(features, dim=2).permute(2, 0, 1)


def as_mask(cells):
    return cells.byte().numpy().repeat(SIDE // GRID, 0).repeat(SIDE // GRID, 1)


def loaded(folder, number, features, side=SIDE, **more):
    photo = np.zeros((SIDE, SIDE, 3), np.uint8)
    sizes = dict(img_shape=(SIDE, SIDE), ori_shape=(side, side))
    own = dict(image_id=str(number), tags=(1,) * (number % 2), inputs=dict(masks=folder))
    return dict(sizes | own | more, img=photo, features=features)


def batch_of(transform, images):
    packed = [PackTaggedInputs()(transform(dict(each))) for each in images]
    return [each["inputs"] for each in packed], [each["data_samples"] for each in packed]


def tutor_after(folder, scans, drafted_kinds, marks_of):
    """Its decoder has learnt drafts that mark those kinds of patch in the tagged images."""
    np.random.seed(0)
    options = {"model.network.backbone.of": dict(BACKBONE, _delete_=True)}
    options["model.network.decode_head.num_classes"] = 2
    tutor, images = MODELS.build(config("dino/lessons_voc.py", **options).model), []
    for number, (kinds, features) in enumerate(scans):
        draft = as_mask(torch.isin(kinds, torch.tensor(drafted_kinds)) * (number % 2))
        write_mask(folder / f"{number}.png", draft)
        images.append(loaded(folder, number, features))
    inputs, samples = batch_of(SamplePixels(64), images)
    optimiser = torch.optim.Adam(tutor.parameters(), 3e-3)
    for _ in range(40):
        optimiser.zero_grad()
        tutor.network.loss(torch.stack(inputs), samples)["decode.loss_ce"].backward()
        optimiser.step()
    before = iou_on_the_others(tutor, scans)
    for number in MENDED_IDS:
        write_mask(file := folder / f"marks/{number}.png", marks_of(scans[number][0]))
        images[number]["correction"] = file
    tutor.predict(*batch_of(SampleLesson(96, 1024), images))
    tutor.conclude()
    return tutor, before


@torch.no_grad()
def iou_on_the_others(tutor, scans):
    kinds, features = map(torch.stack, zip(*scans[MENDED_IDS[-1] + 2 :: 2], strict=True))
    logits = tutor.network.eval().decode((features,), torch.zeros(len(kinds), 3, GRID, GRID))
    found, true = logits.argmax(dim=1) == 1, kinds == 2
    return float((found & true).sum() / (found | true).sum())


@pytest.mark.parametrize(
    "marks_of",
    [lambda kinds: as_mask(kinds == 2), lambda kinds: as_mask(255 * (kinds != 1))],
    ids=["whole masks", "only the mistake is erased"],
)
def test_five_masks_mend_a_class_that_landed_on_its_surroundings(tmp_path, marks_of):
    scans = [*map(scan, range(IMAGES))]
    tutor, before = tutor_after(tmp_path, scans, (1, 2), marks_of)
    assert before < 0.3 and iou_on_the_others(tutor, scans) > 0.9
    assert tutor.relearnt[0] == 0 and tutor.relearnt[1] > 0.6


def wrong_click(kinds):
    marks = np.full((SIDE, SIDE), 255, np.uint8)
    marks[0, 0] = 1
    return marks


@pytest.mark.parametrize("marks_of", [lambda kinds: as_mask(kinds == 2), wrong_click])
def test_good_masks_stay_good(tmp_path, marks_of):
    scans = [*map(scan, range(IMAGES))]
    tutor, before = tutor_after(tmp_path, scans, (2,), marks_of)
    assert min(before, iou_on_the_others(tutor, scans)) > 0.9
    assert not tutor.relearnt.any()


@pytest.mark.parametrize(
    ("marked", "lesson", "labels"),
    [(0, UNMARKED, {0, 1}), (1, HINTED, {2}), (200, MENDED, {0, 1, 2})],
)
def test_a_click_in_a_large_photo_is_a_hint_and_a_brushed_mask_counts_whole(
    tmp_path, marked, lesson, labels
):
    draft, marks = np.zeros((600, 600), np.uint8), np.full((600, 600), 255, np.uint8)
    draft[:300, :300], marks[301 : 301 + marked, 301 : 301 + marked] = 1, 2
    write_mask(tmp_path / "1.png", draft)
    write_mask(tmp_path / "marks.png", marks)
    image = loaded(tmp_path, 1, scan(1)[1], 600, correction=tmp_path / "marks.png")
    drawn, again = (SampleLesson(96, 1024)(dict(image)) for _ in range(2))
    assert (drawn["lesson"], set(drawn["gt_seg_map"].ravel())) == (lesson, labels)
    assert torch.equal(drawn["features"], again["features"])
