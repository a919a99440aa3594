"""The whole models, narrow and random."""

from itertools import pairwise

import pytest
import torch
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch.testing import assert_close

from ipm_wsss.models.heads.cam import LinearCamHead
from ipm_wsss.models.heads.deeplabv2 import DeepLabV2Head
from ipm_wsss.models.losses.classification import pixel_loss
from ipm_wsss.models.precision import autocast
from ipm_wsss.ops import dense_crf
from ipm_wsss.ops.maps import normalise, resize
from ipm_wsss.store.images import read_photo
from support import TINY_BACKBONE, config

CAM, IPM = "irnet/cam_r50_paper_voc.py", "ipm/ipm-irnet_r50_paper_voc.py"
EDGE, DEEPLAB = "irnet/edge_r50_paper_voc.py", "deeplabv2/deeplabv2_r50_paper_voc.py"


def tiny(name, **changes):
    settings = config(name).model
    settings.backbone.update(TINY_BACKBONE)
    settings.get("decode_head", {})["in_channels"] = 64
    return MODELS.build(settings.to_dict() | dict(precision="float32") | changes)


def sample(size, tags=(1, 5), fill=None):
    labels = torch.randint(3, (1, *size)) if fill is None else torch.full((1, *size), fill)
    metainfo = dict(tags=tags, img_shape=size, ori_shape=size)
    return SegDataSample(metainfo=metainfo, gt_sem_seg=PixelData(data=labels))


def test_seeds_sum_the_scales_and_the_mirror_for_tagged_classes():
    model = tiny(CAM, test_cfg=dict(scales=(1.0, 0.5), flip=True)).eval()
    image = torch.randn(1, 3, 64, 96)
    half = torch.nn.functional.interpolate(image, (32, 48), mode="bicubic", antialias=True)
    views = [model(x)[0, 0] for x in (image, half)]
    views += [model(x.flip(-1))[0, 0].flip(-1) for x in (image, half)]
    expected = normalise(sum(resize(view.relu(), (16, 24)) for view in views))[[0, 4]]
    cam = model(image, [sample((64, 96))], mode="predict")[0].cam
    assert cam.class_ids.tolist() == [1, 5]
    assert_close(cam.scores, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("classes", "divisor"), [(1, 20), (3, 20), (20, 20), (80, 80)])
def test_few_classes_take_no_larger_steps_than_twenty(classes, divisor):
    maps = torch.zeros(1, classes, 1, 1, requires_grad=True)
    LinearCamHead([4], classes + 1).loss(maps, torch.zeros(1, classes))["loss_cls"].backward()
    assert_close(maps.grad, torch.full_like(maps, 0.5 / divisor))


def test_ipm_passes_the_backbone_once_and_trains_only_its_branches():
    model, passes = tiny(IPM, neck=dict(type="IpmNeck")).train(), []
    model.classifier.backbone.register_forward_hook(lambda *_: passes.append(1))
    losses = model(torch.randn(1, 3, 64, 64), [sample((64, 64))], mode="loss")
    sum(losses.values()).backward()
    assert len(passes) == 1
    assert set(losses) == {"loss_cls", "loss_info", "loss_div"}
    for name, parameter in model.named_parameters():
        assert (parameter.grad is None) == name.startswith("classifier.")


@pytest.mark.parametrize(
    "backbone",
    [
        dict(type="FrozenNormResNet", **TINY_BACKBONE, levels=(0, 1, 3, 4)),
        dict(type="WideResNet38", width=4),
    ],
)
def test_a_backbone_makes_each_level_from_the_one_before(backbone):
    network = MODELS.build(backbone)
    network.eval()
    levels = network(torch.randn(1, 3, 40, 56))
    for index, (level, following) in enumerate(pairwise(levels)):
        assert_close(network.next_level(index, level), following)
        assert not torch.allclose(network.next_level(index, level + 1), following)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_noise_that_is_passed_on_teaches_h_through_the_later_stages(precision):
    for passed_on in (False, True):
        neck = dict(type="IpmNeck", branches=1, fuse_at=1, passed_on=passed_on)
        model = tiny(IPM, neck=neck, precision=precision).train()
        model.neck.fusion[0][0].weight.data[:, :8] = 0  # the MLP is blind to the first level
        model(torch.randn(1, 3, 64, 64), [sample((64, 64))], mode="loss")["loss_cls"].backward()
        assert bool(model.neck.attention[0][-1].bias.grad[0]) == passed_on


def test_ipm_with_gamma_0_gives_the_classical_cam():
    model = tiny(IPM, neck=dict(type="IpmNeck"), test_cfg=dict(gamma=0)).eval()
    image = torch.randn(1, 3, 64, 64)
    ours, classical = (
        network(image, [sample((64, 64))], mode="predict")[0].cam.scores
        for network in (model, model.classifier)
    )
    assert classical.max() > 0.9
    assert_close(ours, classical, atol=1e-3, rtol=0)


@pytest.mark.parametrize("name", [CAM, IPM, DEEPLAB])
@pytest.mark.parametrize("size", [(1, 1), (9, 300)])
def test_any_image_size_gets_a_mask_of_that_size(name, size):
    with torch.no_grad():
        result = tiny(name).eval()(torch.randn(1, 3, *size), [sample(size)], mode="predict")[0]
    assert result.pred_sem_seg.shape == size


def test_edges_of_an_image_larger_than_the_padding_cover_all_of_it():
    assert tiny(EDGE).edges(torch.randn(1, 3, 30, 601)).shape == (8, 151)


@pytest.mark.parametrize("name", [CAM, IPM, EDGE, DEEPLAB])
def test_bfloat16_gives_nearly_the_same_losses(name):
    model, images = tiny(name).eval(), torch.randn(1, 3, 80, 80)
    samples, totals = [sample((80, 80))], []
    for model.precision in ("float32", "bfloat16"):
        torch.manual_seed(0)
        totals.append(sum(model.train()(images, samples, mode="loss").values()))
        totals[-1].backward()
    assert totals[1].dtype == torch.float32
    assert totals[0] != totals[1]
    assert_close(totals[1], totals[0], atol=0, rtol=0.05)


@pytest.mark.parametrize("native", [True, False])
def test_auto_precision_follows_the_hardware(monkeypatch, native):
    monkeypatch.setattr("ipm_wsss.models.precision.has_bfloat16", lambda _: native)
    with autocast("auto", torch.device("cpu")):
        product = torch.ones(2, 2) @ torch.ones(2, 2)
    assert product.dtype == (torch.bfloat16 if native else torch.float32)


def test_deeplab_has_four_losses_and_they_are_0_on_an_unlabelled_crop():
    model = tiny(DEEPLAB).train()
    losses = model(torch.randn(1, 3, 65, 65), [sample((65, 65), fill=255)], mode="loss")
    assert [loss.item() for loss in losses.values()] == [0, 0, 0, 0]
    sum(losses.values()).backward()
    assert all(p.grad.abs().max() == 0 for p in model.parameters() if p.requires_grad)


def test_deeplabs_crf_sees_true_colours_and_may_skip_hopeless_classes(shapes):
    model, photo = (
        tiny(DEEPLAB),
        torch.from_numpy(read_photo(shapes / "JPEGImages/shapes_0000.jpg")[0]),
    )
    logits = resize(torch.randn(1, 21, 4, 4), photo.shape[:2])
    logits[:, 2:18] -= 9
    model._forward = lambda *_: logits
    inputs = model.data_preprocessor(dict(inputs=[photo.flip(-1).permute(2, 0, 1)]))["inputs"]
    ours = model(inputs, mode="predict")[0].pred_sem_seg.data[0]
    expected = dense_crf(photo, logits[0].softmax(dim=0)).argmax(dim=0)
    assert (expected != logits[0].argmax(dim=0)).float().mean() > 0.1
    assert (ours == expected).float().mean() > 0.99
    model.test_cfg.logits = False
    lean = model(inputs, [sample(tuple(photo.shape[:2]))], mode="predict")[0]
    assert torch.equal(lean.pred_sem_seg.data[0].long(), ours) and "seg_logits" not in lean


def test_deeplab_head_is_the_sum_of_its_dilated_convolutions():
    head, features = DeepLabV2Head(8, 3, dilations=(1, 4, 24)), torch.randn(2, 8, 9, 13)
    assert_close(head([features]), sum(branch(features) for branch in head.branches))


def test_deeplab_head_trains_in_the_stock_encoder_decoder():
    backbone = dict(type="FrozenNormResNet", **TINY_BACKBONE)
    head = dict(type="DeepLabV2Head", in_channels=64, num_classes=3)
    model = MODELS.build(dict(type="EncoderDecoder", backbone=backbone, decode_head=head))
    model.init_weights()
    model.decode_head.branches.apply(lambda m: [p.data.zero_() for p in m.parameters()])
    losses = model(torch.randn(1, 3, 64, 64), [sample((64, 64))], mode="loss")
    assert_close(losses["decode.loss_ce"], torch.tensor(3.0).log())


def test_a_mirrored_copy_is_turned_back_before_it_is_averaged():
    model, image = tiny(DEEPLAB, test_cfg=dict(mirror=1)), torch.randn(1, 3, 4, 6)
    model.view_logits = lambda view: view * torch.arange(6)
    assert_close(model(image), image * 2.5)


def test_balance_evens_out_the_classes():
    logits, masks = torch.tensor([[[[0.0] * 4], [[1.0] * 4]]]), torch.tensor([[[0, 0, 0, 1]]])
    of_background, of_class = -logits[0, :, 0, 0].log_softmax(dim=0)
    assert_close(pixel_loss(logits, masks), (3 * of_background + of_class) / 4)
    assert_close(pixel_loss(logits, masks, balance=1), (of_background + of_class) / 2)
