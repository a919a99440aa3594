import copy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from ipm_wsss.errors import InputError
from ipm_wsss.models import sam as sam_module
from ipm_wsss.models.sam import Sam

pytest.importorskip("transformers")


def photo():
    return torch.randint(256, (40, 56, 3), dtype=torch.uint8)


def tiny(precision="float32"):
    return Sam(weights=None, side=64, precision=precision)


@pytest.mark.parametrize("compiled", [False, True])
def test_proposals_are_those_of_transformers_own_forward_pass(compiled):
    sam = Sam(weights=None, side=64, precision="float32", compiled=compiled)
    image = torch.randint(256, (64, 64, 3), dtype=torch.uint8)
    pixels = torch.randint(64, (11, 2)).float()  # more than are decoded at once
    logits, quality = sam.propose(sam.embed(image), (pixels + 0.5) / 64)

    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    prompts = dict(input_points=pixels[None, :, None])
    expected = sam._network()(((image / 255 - mean) / std).permute(2, 0, 1)[None], **prompts)
    scale = expected.pred_masks.abs().max()  # a random network's logits are tiny
    torch.testing.assert_close(logits / scale, expected.pred_masks[0] / scale, atol=1e-4, rtol=0)
    torch.testing.assert_close(quality, expected.iou_scores[0])


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_the_precision_is_its_own_whatever_the_callers(precision):
    sam = tiny(precision)
    with torch.autocast("cpu", torch.bfloat16):
        embedding = sam.embed(photo())
        logits, _ = sam.propose(embedding, torch.rand(1, 2))
    assert embedding.levels[0].dtype == getattr(torch, precision)
    assert logits.dtype == torch.float32 and not logits.requires_grad


def test_a_holders_checkpoint_has_nothing_of_it():
    holder = nn.ModuleDict(dict(head=nn.Linear(1, 1), sam=tiny()))
    holder.sam.embed(photo())
    assert list(holder.state_dict()) == ["head.weight", "head.bias"]
    assert not list(holder.sam.parameters())
    copy.deepcopy(holder).load_state_dict(holder.state_dict(), strict=True)


def test_the_network_follows_its_holder_to_a_device():
    holder = nn.ModuleDict(dict(sam=tiny()))
    holder.sam.embed(photo())
    assert all(each.is_meta for each in holder.to("meta").sam._network().parameters())


def test_threads_share_one_network_and_get_one_answer(monkeypatch):
    built, build = [], sam_module._build
    monkeypatch.setattr(sam_module, "_build", lambda *given: built.append(1) or build(*given))
    sam, image, state = tiny(), photo(), torch.get_rng_state()
    with ThreadPoolExecutor(4) as pool:
        masks = list(pool.map(lambda _: sam.outline(sam.embed(image), (30, 20)), range(4)))
    assert built == [1] and torch.equal(state, torch.get_rng_state())
    another = tiny()
    assert all(mask.equal(another.outline(another.embed(image), (30, 20))) for mask in masks)


def test_building_it_loads_nothing():
    code = (
        "import sys; from ipm_wsss.models.sam import Sam; Sam('nowhere'); "
        "assert 'transformers' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"ipm-wsss\[sam\]"):
        Sam()


def test_other_weights_are_refused(tmp_path):
    save_file({"weight": torch.zeros(1)}, tmp_path / "other.safetensors")
    with pytest.raises(InputError, match="does not fit Sam2Model"):
        Sam(str(tmp_path / "other.safetensors")).embed(photo())


@pytest.mark.network
def test_a_click_outlines_a_disc_with_the_real_weights():
    rows, columns = torch.meshgrid(torch.arange(90), torch.arange(160), indexing="ij")
    disc, other = ((rows - y) ** 2 + (columns - x) ** 2 < 22**2 for x, y in ((120, 30), (35, 55)))
    image = torch.full((90, 160, 3), 200, dtype=torch.uint8)
    image[disc], image[other] = torch.tensor([[200, 30, 30], [30, 30, 200]], dtype=torch.uint8)
    sam = Sam(side=256)
    mask = sam.outline(sam.embed(image), (120, 30))
    assert mask.dtype == torch.bool and (mask & disc).sum() / (mask | disc).sum() > 0.9


@pytest.mark.network
def test_the_compiled_decoder_agrees_with_torchs_on_the_real_weights():
    plain, points = Sam(side=256), torch.rand(5, 2)
    embedding = plain.embed(photo())
    ours, theirs = (sam.propose(embedding, points) for sam in (Sam(side=256, compiled=True), plain))
    torch.testing.assert_close(ours[1], theirs[1], atol=0.1, rtol=0)
