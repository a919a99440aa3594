"""Each equation of the paper against values worked out by hand or by another route."""

import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import avg_pool2d
from torch.testing import assert_close

from ipm_wsss.errors import InputError
from ipm_wsss.models.heads.three_branch import ThreeBranchCamHead
from ipm_wsss.models.losses.ipm import IpmDiversityLoss, IpmInformationLoss
from ipm_wsss.models.necks.ipm import IpmNeck
from ipm_wsss.ops.maps import difference_maps, final_cam, resize
from ipm_wsss.ops.perturbation import perturb


def row(*values):
    return torch.tensor(values, dtype=torch.float32)[None, None]  # one class, one row


def near(ours, expected):
    assert_close(ours, torch.as_tensor(expected, dtype=ours.dtype), atol=1e-4, rtol=0)


def transparent_neck(in_channels, alpha, **settings):
    """A one-branch neck with a fixed alpha for each level, which returns Z_o as it is."""
    neck = IpmNeck(in_channels, channels=sum(in_channels), branches=1, **settings)
    neck.fusion[0] = neck.fusion[0][:1]
    torch.nn.init.dirac_(neck.fusion[0][0].weight)
    torch.nn.init.zeros_(neck.fusion[0][0].bias)
    neck.attention[0][-1].weight.data.zero_()
    neck.attention[0][-1].bias.data = torch.tensor(alpha).logit()
    return neck


@pytest.fixture
def head():
    losses = dict(
        loss_info=dict(type="IpmInformationLoss"),
        loss_div=dict(type="IpmDiversityLoss", squared=False),
    )
    return ThreeBranchCamHead([4, 4], 2, **losses)


def test_eq2_concatenates_the_perturbed_levels_on_the_last_grid():
    fine, coarse = row(0, 2, 4, 6)[None], row(10, 30)[None]  # fine averages to (1, 5), mean 3
    neck = transparent_neck([1, 1], [0.5, 0.1])
    neck([fine, coarse])  # training takes the statistics
    fused = neck.eval()([fine, coarse]).features[0]
    near(fused[0, :, 0], [[2, 4], [11, 29]])


def test_eq2_keeps_a_fine_levels_detail_and_enlarges_the_coarse():
    levels = [row(0, 2, 4, 6)[None], row(10, 30)[None]]  # the second becomes (11, 29)
    neck = transparent_neck([1, 1], [0.5, 0.1], fuse_at=0)
    neck(levels)
    near(neck.eval()(levels).features[0][0, :, 0], [[1.5, 2.5, 3.5, 4.5], [11, 15.5, 24.5, 29]])


def test_eq2_equals_the_mlp_on_the_concatenated_levels():
    levels = [torch.rand(2, c, s, s) for c, s in ((3, 8), (4, 4), (5, 2))]
    neck = IpmNeck([3, 4, 5], noise=False, fuse_at=1)
    resized = [avg_pool2d(levels[0], 2), levels[1], resize(levels[2], (4, 4))]
    assert_close(neck(levels).features[0], neck.fusion[0](torch.cat(resized, dim=1)))


def test_passed_on_a_level_is_made_from_the_perturbed_one_before_it():
    levels, neck = [row(0, 4)[None], row(0, 40)[None]], transparent_neck([1, 1], [0.5, 0.1])
    neck(levels)
    neck.eval().fuse_at, neck.passed_on = 0, True
    fused = neck(levels, next_level=lambda index, level: (10 + index) * level).features[0]
    near(fused[0, :, 0], [[1, 3], [11, 29]])


@pytest.mark.parametrize("settings", [dict(fuse_at=2), dict(passed_on=True)])
def test_a_neck_without_a_grid_to_fuse_on_is_refused(settings):
    with pytest.raises(InputError, match="fuse_at from 0 to 1"):
        IpmNeck([1, 1], **settings)


def test_eq3_difference_of_normalised_maps():
    near(difference_maps(row(4, 2, -1), row(1, 5, 2)[None])[0], row(-0.8, 0.5, 0.4))


def test_eq4_every_attention_map_reads_every_level():
    levels = [torch.rand(1, c, s, s, requires_grad=True) for c, s in ((3, 8), (4, 4), (5, 2))]
    alpha = IpmNeck([3, 4, 5])(levels).alpha
    assert alpha.shape == (2, 1, 3, 2, 2)
    assert alpha.min() > 0 and alpha.max() < 1
    for level in range(3):
        gradients = torch.autograd.grad(alpha[0, :, level].sum(), levels, retain_graph=True)
        assert all(gradient.abs().sum() > 0 for gradient in gradients)


def test_eq5_mixes_features_and_noise():
    near(perturb(row(2, 2, 2), row(0, 0.25, 1), row(10, 10, 10)), row(2, 4, 10))


def test_eq5_noise_has_each_channels_mean_and_variance():
    features = torch.randn(1, 2, 100, 100) * torch.tensor([1.0, 5])[:, None, None] + 7
    noise = transparent_neck([2], [1 - 1e-6]).train()([features]).features[0].flatten(2)[0]
    assert_close(noise.mean(dim=1), torch.tensor([7.0, 7]), atol=0.2, rtol=0)
    assert_close(noise.std(dim=1), torch.tensor([1.0, 5]), atol=0, rtol=0.03)
    assert torch.corrcoef(torch.stack([noise[0], features[0, 0].flatten()]))[0, 1].abs() < 0.05


def test_eq5_pure_noise_tells_nothing_about_the_image():
    neck, images = transparent_neck([1], [1 - 1e-7]), torch.stack([row(0, 2), row(10, 12)])
    neck([images[:1]])
    neck([images[1:]])
    near(neck.eval()([images]).features[0].flatten(), [6, 6, 6, 6])


def test_eq5_branches_draw_their_own_noise_and_an_image_keeps_its_own():
    neck = IpmNeck([2])
    neck.attention[1], neck.fusion[1] = neck.attention[0], neck.fusion[0]
    images = torch.rand(2, 2, 4, 4)
    both, swapped = neck([images], [5, 6]).features, neck([images.flip(0)], [6, 5]).features
    assert not torch.allclose(both[0], both[1])
    assert_close(both[0], swapped[0].flip(0))


def test_eq6_is_the_divergence_from_pure_noise():
    features, alpha = torch.randn(2, 3, 4, 4) * 3 + 1, 0.3
    mean, deviation = features.mean((0, 2, 3), True), features.std((0, 2, 3), False, True)
    given_features = Normal((1 - alpha) * features + alpha * mean, alpha * deviation)
    expected = kl_divergence(given_features, Normal(mean, deviation)).mean((1, 2, 3))
    near(transparent_neck([3], [alpha])([features]).information.flatten(), expected)


def test_eq6_by_hand_and_averaged_over_levels():
    levels = [row(0, 2)[None], row(-5, 5)[None]]  # both standardise to (-1, 1)
    information = transparent_neck([1, 1], [0.5, 1 - 1e-7]).train()(levels).information
    near(information.flatten(), [math.log(2) - 0.25, 0])
    near(IpmInformationLoss(1.0)(information), (math.log(2) - 0.25) / 2)


def test_eq6_is_finite_for_dead_channels_and_no_noise():
    information = transparent_neck([2], [0.0]).train()([torch.zeros(1, 2, 3, 3)]).information
    assert information.isfinite().all()


@pytest.mark.parametrize(("squared", "expected"), [(False, -0.6), (True, 0.36)])
def test_eq8_cosine_over_the_tagged_classes_of_tagged_images(squared, expected):
    differences = torch.randn(2, 2, 2, 1, 2)  # branches, images, classes, h, w
    differences[:, 0, 0, 0] = torch.tensor([[1.0, 0], [-3, 4]])
    tags = torch.tensor([[1.0, 0], [0, 0]])
    near(IpmDiversityLoss(1.0, squared)(differences, tags), expected)


def test_eq9_weighs_the_three_losses(head):
    # Differences (0, 1, 0) and (0, 1, 1); mean logits 2 and 1.
    maps = torch.stack([row(9, 0, 0), row(3, 3, 0), row(1, 1, 1)])[:, None]
    losses = head.loss(maps, torch.tensor([[[2.0]], [[4.0]]]), torch.ones(1, 1))
    classification = (math.log(1 + math.exp(-2)) + math.log(1 + math.exp(-1))) / 2
    near(sum(losses.values()), classification + 0.01 * 3 + 0.1 / math.sqrt(2))


def test_eq8_has_a_bounded_gradient_on_a_barely_positive_map(head):
    maps = torch.stack([row(9, 1, 0), row(1e-4, 5e-5, -1), row(1, 2, 1)])[:, None].requires_grad_()
    head.loss(maps, torch.zeros(2, 1, 1), torch.ones(1, 1))["loss_div"].backward()
    assert 0 < maps.grad.abs().max() < 1


def test_eq10_adds_the_mean_difference():
    # Differences (-0.5, 0.5, 0.5) and (0, 0.5, 0); their mean times 0.8 is (-0.2, 0.4, 0.2).
    fused = final_cam(row(2, 1, 0), torch.stack([row(1, 2, 1), row(3, 3, -3)]), gamma=0.8)
    near(fused, row(0.8, 0.9, 0.2) / 0.9)


def test_eq10_of_dead_maps_is_zero():
    near(final_cam(row(0, 0), row(-1, 0)[None], gamma=0.8), row(0, 0))


def test_without_noise_the_features_pass_whole_and_every_weight_trains():
    neck, levels = IpmNeck([2, 3], noise=False), [torch.rand(4, c, 3, 3) for c in (2, 3)]
    trained = neck(levels)
    assert not trained.alpha.any() and not trained.information.any()
    assert trained.information.shape == IpmNeck([2, 3])(levels).information.shape
    assert_close(trained.features[1], neck.fusion[1](torch.cat(levels, dim=1)))
    sum(each.sum() for each in trained.features).backward()
    assert all(weight.grad is not None for weight in neck.parameters())  # as DDP demands


def test_an_input_gain_standardises_and_leaves_the_information_alone():
    plain, scaled = transparent_neck([1], [0.5]), transparent_neck([1], [0.5])
    scaled.input_gain, levels = 0.1, [row(10, 30)[None]]
    near(scaled(levels).information, plain(levels).information)
    near(scaled.eval()(levels).features[0].flatten(), [-0.05, 0.05])


def test_confident_pixels_take_the_place_of_the_tags(head):
    head.confident = (0.2, 0.6)
    # The first pixel is the class, the second unsure, and the last two are background.
    tagged = torch.stack([row(10, 4, 1, -3), *[row(math.log(3), 50, 0, 0)] * 2])
    maps = torch.cat([tagged, torch.full_like(tagged, 99)], dim=1)[:, None]  # and an absent class
    losses = head.loss(maps, torch.zeros(2, 1, 1), torch.tensor([[1.0, 0]]))
    near(losses["loss_cls"], (math.log(4 / 3) + math.log(2)) / 2)

    evidence = head.evidence(tagged)
    near(evidence[:2], torch.stack([row(10, 4, 1, 0), row(0.75, 1, 0.5, 0.5)]))
    near(head.calibrated(evidence)[:2, 0, 0, 2], [1, 0.5**2.5])


def test_confident_pixels_of_an_untagged_batch_give_a_finite_gradient(head):
    head.confident, maps = (0.2, 0.6), torch.randn(3, 2, 4, 5, 5, requires_grad=True)
    sum(head.loss(maps, torch.zeros(2, 1, 2), torch.zeros(2, 4)).values()).backward()
    assert maps.grad.isfinite().all()
