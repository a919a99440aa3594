import pytest
import torch

from ipm_wsss.engine.trial_loop import some_of_each_class
from ipm_wsss.geometry.regions import regions_of
from ipm_wsss.ops.maps import resize_labels, to_mask
from ipm_wsss.ops.proposals import points_on
from ipm_wsss.refiners.sam import SamRefiner
from ipm_wsss.refiners.sam_trial import SamTrial
from ipm_wsss.structures import Cam

pytest.importorskip("transformers")

SIDE = 32  # of the regions of a SAM of side 128
PHOTO = torch.zeros(SIDE, SIDE, 3, dtype=torch.uint8)
TINY = dict(num_classes=3, sam_weights=None, side=4 * SIDE)


def box(top, bottom, left, right):
    pixels = torch.zeros(SIDE, SIDE)
    pixels[top:bottom, left:right] = 1
    return pixels


LEFT, RIGHT, CRACK = box(4, 16, 4, 14), box(4, 16, 14, 26), box(24, 25, 0, 32)
# Two objects that touch, a part of one, and the surface that they and the crack lie on.
REGIONS = torch.stack([LEFT, RIGHT, box(4, 9, 4, 14), 1 - LEFT - RIGHT])
FAT_SEEDS = Cam(
    torch.tensor([1, 2]), torch.stack([box(3, 18, 2, 27), CRACK]), torch.tensor(0.5), (SIDE, SIDE)
)


@pytest.fixture
def known_regions(monkeypatch):
    monkeypatch.setattr(SamRefiner, "regions", lambda *_: (REGIONS.flatten(1), torch.ones(4) * 0.9))


def test_the_trial_lets_sam_trim_objects_and_keeps_it_from_erasing_a_crack(known_regions):
    trial = SamTrial({}, dict(TINY, type="SamRefiner"))
    assert trial.label(PHOTO, FAT_SEEDS).equal((LEFT + RIGHT).byte())
    trial.conclude()
    kept_area = (
        12 * 22 / (15 * 25)
    )  # it is measured on a finer grid, which moves the edges a little
    assert trial.fits.tolist() == [0, pytest.approx(kept_area, abs=0.05), 0]
    assert trial.label(PHOTO, FAT_SEEDS).equal((LEFT + RIGHT + 2 * CRACK).byte())


@pytest.mark.parametrize(("colours", "suited"), [((1, 1), False), ((1, -1), True)])
def test_a_class_is_left_alone_if_it_has_one_colour_in_all_images(known_regions, colours, suited):
    trial = SamTrial({}, dict(TINY, type="SamRefiner"))
    for sign in colours:
        green = (128 + 100 * sign * FAT_SEEDS.scores[0]).byte()
        trial.label(torch.stack([PHOTO[..., 0], green, PHOTO[..., 0]], dim=2), FAT_SEEDS)
    trial.conclude()
    assert trial.fits[1] > 0.6 and trial.refiner.suited[1] == suited


@pytest.mark.parametrize(("least_fit", "suited"), [(0.6, False), (0, True)])
def test_without_a_background_sam_is_used_only_on_request(known_regions, least_fit, suited):
    trial = SamTrial({}, dict(TINY, type="SamRefiner"), least_fit, has_background=False)
    trial.label(PHOTO, FAT_SEEDS)
    trial.conclude()
    assert trial.fits[1] > 0.6 and trial.refiner.suited[1:].tolist() == [suited] * 2


def test_touching_objects_are_apart_and_a_part_is_no_object(known_regions):
    cam = SamRefiner(**TINY)(PHOTO, FAT_SEEDS)
    numbers = resize_labels(cam.objects[None], cam.image_size)[0].numpy().astype("uint16")
    boxes = sorted(region.box for region in regions_of(to_mask(cam).numpy(), numbers))
    assert boxes == [(4, 4, 10, 12), (14, 4, 12, 12)]


def test_sam_is_not_even_loaded_for_classes_that_it_does_not_suit():
    refiner = SamRefiner(3, sam_weights="nowhere")
    refiner.suited[1:] = False
    assert refiner(PHOTO, FAT_SEEDS) is FAT_SEEDS


def test_points_lie_on_every_class_however_small_and_just_around_them():
    shares = torch.stack([box(4, 20, 4, 20), 0.1 * box(28, 29, 28, 29)])
    columns, rows = (points_on(shares, torch.randn(8, SIDE, SIDE), 20) * SIDE).long().T
    assert (shares[:, rows, columns] > 0).sum(dim=1).tolist() == [11, 1]
    assert len(rows) == 20 and (box(2, 22, 2, 22) + box(26, 31, 26, 31))[rows, columns].all()


def test_a_trial_takes_enough_images_of_each_class_and_shares_them():
    tags = [(1,)] * 10 + [(1, 2), (), (2,), (3,)]
    assert some_of_each_class(tags, 3) == [0, 9, 10, 12, 13]
