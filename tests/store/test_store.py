import os

import numpy as np
import pytest
import torch
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError
from PIL import Image
from safetensors.torch import save_file

from ipm_wsss.errors import InputError
from ipm_wsss.store.files import atomic
from ipm_wsss.store.images import read_photo
from ipm_wsss.store.masks import read_mask, write_mask
from ipm_wsss.store.weights import load_weights, locate_weights, read_checkpoint
from ipm_wsss.store.workshop import Workshop


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "file") as file:
        file.write(b"ne")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_masks_keep_their_values_and_have_voc_colours(tmp_path):
    write_mask(tmp_path / "mask.png", np.array([[0, 1, 15, 255]], np.uint8))
    assert read_mask(tmp_path / "mask.png").tolist() == [[0, 1, 15, 255]]
    colours = [[0, 0, 0], [128, 0, 0], [192, 128, 128], [224, 224, 192]]
    assert read_photo(tmp_path / "mask.png")[0].tolist() == [colours]


def test_a_16_bit_photo_is_scaled_not_clipped(tmp_path):
    Image.fromarray(np.array([[0, 32896, 65535]], np.uint16)).save(tmp_path / "deep.png")
    assert read_photo(tmp_path / "deep.png")[0][0, :, 0].tolist() == [0, 128, 255]


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    torch.save(dict(state_dict={}, meta=Trap()), tmp_path / "trap.pth")
    with pytest.raises(InputError, match="more than tensors"):
        read_checkpoint(tmp_path / "trap.pth")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["weights.pth", "weights.safetensors"])
@pytest.mark.parametrize("content", [b"", b"hello", b"<html>404</html>", b"PK\x03\x04cut"])
def test_a_damaged_checkpoint_is_an_input_error(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_checkpoint(tmp_path / name)


def test_hub_weights_load_by_name_and_a_failure_says_what_to_do(tmp_path, monkeypatch):
    def download(repository, filename, revision):
        if repository != "owner/known":
            raise ConnectionError
        save_file({"weight": torch.tensor([[3.0]])}, tmp_path / filename)
        return str(tmp_path / filename)

    monkeypatch.setattr("ipm_wsss.store.hub.hf_hub_download", download)
    layer = torch.nn.Linear(1, 1, bias=False)
    load_weights(layer, "hf://owner/known")
    assert layer.weight.item() == 3
    with pytest.raises(InputError, match=r"model\.backbone\.weights=FILE"):
        locate_weights("hf://owner/other")


@pytest.mark.parametrize(
    ("source", "kind", "message"),
    [
        ("owner/closed", GatedRepoError, "Accept its terms"),
        ("owner/tpyo", RepositoryNotFoundError, "Check its spelling"),
        ("facebook/dinov2-small@v9", RevisionNotFoundError, "no revision v9"),
        ("facebook/dinov2-small", RevisionNotFoundError, r"no revision [0-9a-f]{40}\."),
    ],
)
def test_each_refusal_of_the_hub_has_its_own_message(monkeypatch, source, kind, message):
    def refuse(*_, **__):
        raise kind.__new__(kind)  # its constructor wants a server's answer

    monkeypatch.setattr("ipm_wsss.store.hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("ipm_wsss.store.hub.hf_hub_download", refuse)
    with pytest.raises(InputError, match=message):
        locate_weights(f"hf://{source}")


def test_a_run_folder_has_one_user_at_a_time(tmp_path):
    with Workshop(tmp_path) as first:
        first.begin({})
        with pytest.raises(InputError, match="Another run"):
            Workshop(tmp_path)
    with Workshop(tmp_path) as second:
        assert second.manifest == first.manifest


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"ipm_wsss_run_format": 99, "stages": {}}')
    with pytest.raises(InputError, match="newer"):
        Workshop(tmp_path)
