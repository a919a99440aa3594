"""The `paper` configs against the settings that the paper and the base methods published."""

import pytest

from support import config

IRNET = dict(momentum=1e-4, weight_decay=1e-4)  # not 0.9: their code passes the decay here
SEAM = dict(momentum=5e-4, weight_decay=5e-4)
IPM = dict(momentum=0.9)


@pytest.mark.parametrize(
    ("name", "batch", "length", "crop", "long_side", "sgd"),
    [
        ("irnet/cam_r50", 16, dict(epochs=5), 512, (320, 640), dict(IRNET, lr=0.1)),
        ("irnet/edge_r50", 32, dict(epochs=3), 512, None, dict(IRNET, lr=0.1)),
        ("seam/seam_r38", 8, dict(epochs=8), 448, (448, 768), dict(SEAM, lr=0.01)),
        ("seam/affinity_r38", 8, dict(epochs=8), 448, None, dict(SEAM, lr=0.01)),
        ("eps/eps_r38", 8, dict(max_iters=20000), 448, (256, 512), dict(SEAM, lr=0.01)),
        ("eps/eps_r38 coco", 16, dict(max_iters=256500), 321, (256, 448), dict(SEAM, lr=0.01)),
        ("ipm/ipm-irnet_r50", 16, dict(epochs=4), 512, (320, 640), dict(IPM, lr=0.01)),
        ("ipm/ipm-seam_r38", 4, dict(epochs=4), 448, (448, 768), dict(IPM, lr=0.02)),
        ("ipm/ipm-eps_r38", 4, dict(epochs=4), 448, (256, 512), dict(IPM, lr=0.02)),
        ("deeplabv2/deeplabv2_r101", 10, dict(max_iters=20000), 321, None, dict(IPM, lr=2.5e-4)),
    ],
)
def test_training(name, batch, length, crop, long_side, sgd):
    name, _, data = name.partition(" ")
    settings = config(f"{name}_paper_{data or 'voc'}.py")
    steps = {step.type: step for step in settings.train_dataloader.dataset.pipeline}
    assert settings.train_dataloader.batch_size == batch
    assert {k: v for k, v in settings.train_cfg.items() if v and k != "type"} == length
    assert steps["RandomCanvasCrop"].size == crop
    assert steps.get("RandomLongSide", {}).get("between") == long_side
    assert ("mmpretrain.ColorJitter" in steps) == name.endswith("r38")
    assert dict(sgd, type="SGD").items() <= {*settings.optim_wrapper.optimizer.items()}
    assert [(each.type, each.power) for each in settings.param_scheduler] == [("PolyLR", 0.9)]


@pytest.mark.parametrize(
    ("name", "threshold"), [("irnet_r50", 0.15), ("seam_r38", 0.26), ("eps_r38", 0.2)]
)
def test_ipm_and_its_seeds(name, threshold):
    model = config(f"ipm/ipm-{name}_paper_voc.py").model
    head, test = model.branch_head, model.test_cfg
    assert (head.loss_info.loss_weight, head.loss_div.loss_weight, test.gamma) == (0.01, 0.1, 0.8)
    assert head.confident is None and model.neck.input_gain is None  # nothing of IPM-CP
    assert (sorted(test.scales), test.flip, test.threshold) == ([0.5, 1, 1.5, 2], True, threshold)


def test_the_base_methods_own_constants():
    assert config("seam/seam_r38_paper_voc.py").model.train_cfg.second_scale == 0.3
    for data, blend in (("voc", 0.5), ("coco", 0.9)):
        loss = config(f"eps/eps_r38_paper_{data}.py").model.train_cfg
        assert loss == dict(overlap=0.4, blend=blend, saliency_weight=1, loss_upsampling=1)
    irnet, seam = (config(f"{name}/confident_paper_voc.py").model for name in ("irnet", "seam"))
    assert (irnet.foreground, irnet.background, seam.powers) == (0.3, 0.05, (4, 24))
    assert [list(each.crf.values()) for each in (irnet, seam)] == [
        [10, 3, 3, 50, 5, 10],
        [10, 3, 3, 80, 13, 10],
    ]
    irnet, seam = (
        config(f"{name}_paper_voc.py").model.refiners.walk
        for name in ("irnet/walk_r50", "seam/walk_r38")
    )
    assert (irnet.beta, irnet.steps, irnet.threshold) == (10, 256, 0.25)
    assert (seam.beta, seam.steps, seam.background_power) == (8, 64, 6)
    assert config("eps/masks_paper_voc.py").model.order == []
