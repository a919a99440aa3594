import pytest
import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch.testing import assert_close

from ipm_wsss.models.backbones.dinov2 import DinoV2, _Block
from ipm_wsss.models.heads.prototypes import PrototypeHead
from ipm_wsss.ops.maps import fill_hollows, normalise, patch_grid
from ipm_wsss.store.patches import read_patches, write_patches
from ipm_wsss.structures import Cam, Patches


def test_a_block_is_torchs_own_encoder_layer():
    ours = _Block(128, 96, gated=False)
    theirs = torch.nn.TransformerEncoderLayer(128, 2, 96, 0, "gelu", 1e-6, True, norm_first=True)
    packed = (ours.query, ours.key, ours.value)
    theirs.self_attn.in_proj_weight.data = torch.cat([layer.weight for layer in packed])
    theirs.self_attn.in_proj_bias.data = torch.cat([layer.bias for layer in packed])
    pairs = zip(
        (theirs.self_attn.out_proj, theirs.linear1, theirs.linear2),
        (ours.dense, ours.expand, ours.contract),
        strict=True,
    )
    for target, source in pairs:
        target.load_state_dict(source.state_dict())
    tokens = torch.randn(2, 5, 128)
    assert_close(ours(tokens)[0], theirs(tokens))


@pytest.mark.parametrize(
    ("size", "millions"), dict(small=22, base=87, large=304, giant=1136).items()
)
def test_every_size_has_its_published_number_of_weights(size, millions):
    with torch.device("meta"):
        assert round(sum(p.numel() for p in DinoV2(size).parameters()) / 1e6) == millions


@pytest.mark.parametrize("registers", [0, 4])
def test_features_have_unit_length_on_the_images_grid(registers):
    patches = DinoV2((64, 1, 32, True), registers=registers, patches=12).encode(
        torch.randn(2, 3, 30, 40)
    )
    assert_close(patches.features.norm(dim=1), torch.ones(2, 3, 4))
    assert patches.attention.shape == (2, 3, 4)


@pytest.mark.parametrize(
    ("size", "grid"), [((375, 500), (18, 24)), ((300, 9), (120, 4)), ((1, 10**4), (1, 432))]
)
def test_every_shape_costs_the_same(size, grid):
    assert patch_grid(size, 432) == grid


def test_stored_features_keep_their_direction(tmp_path):
    levels = tuple(F.normalize(torch.randn(384, 3, 4), dim=0) for _ in range(3))
    patches = Patches(levels, torch.rand(3, 4))
    write_patches(tmp_path / "a.npz", patches, (30, 40))
    stored, size = read_patches(tmp_path / "a.npz")
    assert (stored.features * levels[-1]).sum(dim=0).min() > 0.9999
    assert size == (30, 40) and torch.equal(stored.attention, patches.attention)
    assert_close(
        read_patches(tmp_path / "a.npz", True)[0].features, torch.cat(levels), atol=0.002, rtol=0
    )


GRASS, RAILS, TRAIN, PERSON = range(4)


def scene(surroundings, left, right):
    """A 6x8 grid of one-hot features, with two 2x2 spots that draw the attention."""
    kinds = torch.full((6, 8), surroundings)
    kinds[2:4, 1:3], kinds[2:4, 5:7] = left, right
    features = F.normalize(F.one_hot(kinds, 8) + 0.03 * torch.randn(6, 8, 8), dim=-1)
    return kinds, features.permute(2, 0, 1), torch.where(kinds == surroundings, 0.002, 0.1)


def fitted(images):
    head = PrototypeHead([8], 3)
    for last in (False, False, True):
        head.begin()
        for (_, features, attention), tags in images:
            head.observe(features, attention, tags)
        head.solve(last)
    return head


def test_prototypes_part_a_class_from_its_surroundings_and_its_companions():
    """Trains are always on rails and always with a person."""
    images = [(scene(RAILS, TRAIN, PERSON), (1, 2)), (scene(GRASS, PERSON, GRASS), (2,))] * 5
    images.append((scene(GRASS, GRASS, GRASS), ()))
    kinds, features, _ = images[0][0]
    maps = normalise(fitted(images)([features[None]])[0])
    assert torch.equal(maps[0] > 0.5, kinds == TRAIN)
    assert torch.equal(maps[1] > 0.5, kinds == PERSON)


def test_identical_patches_and_an_unused_class_give_no_nan():
    flat = (None, torch.full((8, 2, 2), 8**-0.5), torch.ones(2, 2))
    assert fitted([(flat, (1,))])([flat[1][None]]).isfinite().all()


def test_the_affinity_refiner_spreads_a_seed_over_like_patches():
    kinds, features, _ = scene(GRASS, TRAIN, TRAIN)
    scores = torch.zeros(1, 6, 8)
    scores[0, 2, 1] = 1
    cam = Cam(torch.tensor([1]), scores, torch.tensor(0.5), (60, 80), features)
    refined = MODELS.build(dict(type="FeatureAffinityRefiner"))(None, cam)
    assert torch.equal(refined.scores[0] > 0.5, kinds == TRAIN)


def test_a_class_that_draws_no_attention_is_found_from_its_tags():
    images = []
    for number in range(20):
        kinds, features, _ = scene(GRASS, PERSON, TRAIN if number % 2 else GRASS)
        attention = torch.where(kinds == PERSON, 0.2, 1e-5)
        images.append(((kinds, features, attention), (1,) * (number % 2)))
    kinds, features, _ = images[1][0]
    assert torch.equal(normalise(fitted(images)([features[None]])[0, 0]) > 0.5, kinds == TRAIN)


def test_only_enclosed_hollows_are_filled():
    ring = torch.tensor([[1, 1, 1, 0], [1, 0, 0.5, 0], [1, 1, 1, 0]])
    assert fill_hollows(ring)[1].tolist() == [1, 0.5, 0.5, 0]
