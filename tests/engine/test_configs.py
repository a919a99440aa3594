import re

import pytest
import torch
from mmengine.optim import build_optim_wrapper
from mmseg.registry import MODELS

from ipm_wsss.engine.config import parse_options
from ipm_wsss.engine.settings import check_settings
from ipm_wsss.engine.wiring import wired
from ipm_wsss.errors import InputError
from support import ROOT, config


def rates(name):
    """Parameter name -> (learning rate, weight decay), for those that train."""
    settings = config(name)
    model = MODELS.build(settings.model)
    groups = build_optim_wrapper(model, settings.optim_wrapper).optimizer.param_groups
    by_tensor = {p: (g["lr"], g["weight_decay"]) for g in groups for p in g["params"]}
    return {key: by_tensor[p] for key, p in model.named_parameters() if p.requires_grad}


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*/*_[vc]oc*.py")), ids=lambda p: p.stem)
def test_every_config_builds_and_keeps_to_its_methods_folder(path):
    if extra := dict(sam="transformers", timm="timm").get(path.stem.partition("_")[0]):
        pytest.importorskip(extra)
    settings = config(path)
    with torch.device("meta"):
        assert type(MODELS.build(settings.model)).__name__ == settings.model.type
    method, schedule = path.stem.removeprefix("ipm-").split("_")[0], path.stem.split("_")[-2]
    own = next((f"{name}_" for name in ("seam", "eps") if name in (method, path.parent.name)), "")
    folder = "dino" if "dino" in f"{path.parent.name}/{path.stem}" else own + schedule
    assert settings.run_dir.removesuffix("_coco") == f"work_dirs/{folder}"
    check_settings(settings)


def test_deeplab_rates_and_frozen_batchnorm():
    trained = rates("deeplabv2/deeplabv2_r50_paper_voc.py")
    assert trained["backbone.conv1.weight"] == (2.5e-4, 5e-4)
    assert trained["decode_head.branches.3.weight"] == (2.5e-3, 5e-4)
    assert trained["decode_head.branches.3.bias"] == (5e-3, 0)
    assert not [key for key in trained if ".bn" in key or "downsample.1" in key]


def test_irnet_classifier_rates_and_frozen_stages():
    trained = rates("irnet/cam_r50_paper_voc.py")
    assert trained["backbone.layer3.0.bn1.weight"] == (0.1, 1e-4)
    assert trained["head.classifier.weight"] == (1.0, 1e-4)
    assert {key.split(".")[1] for key in trained} == {"layer3", "layer4", "classifier"}


def test_options_are_typed_but_paths_stay_text():
    pairs = ["a.b=(1,2.5)", "data_root=my photos, (2024)", "run_dir=007", "x.weights=None"]
    expected = {"a.b": (1, 2.5), "data_root": "my photos, (2024)", "run_dir": "007"}
    assert parse_options(pairs) == expected | {"x.weights": None}
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_options(["seed"])


def test_overriding_a_folder_reaches_every_path(shapes):
    folders = dict(data_root=shapes, run_dir="out", seeds_dir="elsewhere")
    settings = wired(config("irnet/walk_r50_paper_voc.py", **folders), "test")
    assert settings.model.refiners.walk.weights == "out/edges/weights.pth"
    assert settings.test_dataloader.dataset.inputs == dict(seeds="elsewhere")
    assert settings.test_evaluator.truth == f"{shapes}/SegmentationClass"
    assert settings.custom_hooks[-1].out_dir == "out/masks"


@pytest.mark.parametrize("name", ["seam/seam", "seam/affinity", "eps/eps"])
def test_new_layers_on_resnet38_learn_ten_times_as_fast(name):
    trained = rates(f"{name}_r38_paper_voc.py")
    assert {(key.split(".")[0], rate) for key, rate in trained.items()} == {
        ("backbone", (0.01, 5e-4)),
        ("head", (0.1, 5e-4)),
    }


def test_the_model_index_gives_the_results_of_the_readmes_and_the_docs():
    index = pytest.importorskip("modelindex").load(str(ROOT / "model-index.yml"))
    results = (ROOT / "docs/results.md").read_text()
    for model in index.models:
        config_file, score = ROOT / model.config, model.results[0].metrics["mIoU"]
        row = rf"\({config_file.name}\).* \| {score} \|"
        assert config_file.is_file() and f"| {score} |" in results
        assert re.search(row, config_file.with_name("README.md").read_text())
    methods = {path.parent.name for path in ROOT.glob("configs/*/*_voc.py")}
    assert {(ROOT / model.config).parent.name for model in index.models} == methods
