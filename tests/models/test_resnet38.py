import re
import struct

import pytest
import torch

from ipm_wsss.errors import InputError
from ipm_wsss.models.backbones.resnet38 import WideResNet38
from ipm_wsss.models.dropout import seed_dropout

SUFFIXES = dict(bias="beta", running_mean="moving_mean", running_var="moving_var")


def mxnet_name(key):
    *layer, part = key.split(".")
    is_norm = layer[-1].startswith("bn")
    suffix = SUFFIXES.get(part, "gamma" if is_norm else "weight")
    if len(layer) == 2:
        stage, unit = re.fullmatch(r"b(\d)_?(\d?)", layer[0]).groups()
        place = f"{stage}b{unit}" if unit else f"{stage}a"
        layer = [("bn" if is_norm else "res") + place + "_" + layer[1].partition("_")[2]]
    return f"{'aux' if 'moving' in suffix else 'arg'}:{layer[0]}_{suffix}"


def params_file(arrays, version):
    content = struct.pack("<3Q", 0x112, 0, len(arrays))
    for array in arrays.values():
        header = [b"", struct.pack("<I", 0xF993FAC8), struct.pack("<Ii", 0xF993FAC9, 0)][version]
        shape = struct.pack(f"<I{array.ndim}{'q' if version else 'I'}", array.ndim, *array.shape)
        content += header + shape + struct.pack("<3i", 1, 0, 0) + array.numpy().tobytes()
    names = b"".join(struct.pack("<Q", len(name)) + name.encode() for name in arrays)
    return content + struct.pack("<Q", len(arrays)) + names


@pytest.mark.parametrize("version", [0, 1, 2])
def test_imagenet_weights_load_from_mxnets_file(tmp_path, version):
    network = WideResNet38(str(tmp_path / "a1.params"), width=1)
    state = {k: torch.rand(v.shape) for k, v in network.state_dict().items() if v.ndim}
    arrays = {mxnet_name(key): value for key, value in state.items()}
    assert {"arg:res4b5_branch2b1_weight", "aux:bn7a_branch2a_moving_var", "arg:bn7_gamma"} < {
        *arrays
    }
    content = params_file(arrays | {"arg:linear1000_bias": torch.zeros(9)}, version)
    (tmp_path / "a1.params").write_bytes(content)
    network.init_weights()
    torch.testing.assert_close({key: network.state_dict()[key] for key in state}, state)

    (tmp_path / "a1.params").write_bytes(content[:-2000])
    with pytest.raises(InputError, match="damaged"):
        network.init_weights()


def test_levels_and_what_stays_fixed():
    network = WideResNet38(width=8).train()
    before = {key: value.clone() for key, value in network.state_dict().items()}
    levels = network(torch.randn(2, 3, 32, 48))
    assert [level.shape[1:] for level in levels] == [
        (32, 8, 12),
        *((c, 4, 6) for c in (64, 128, 512)),
    ]
    assert tuple(level.shape[1] for level in levels) == network.level_channels
    torch.testing.assert_close(network.state_dict(), before)
    trained = [key for key, value in network.named_parameters() if value.requires_grad]
    assert trained[0] == "b3.conv_branch1.weight" and not any("bn" in key for key in trained)


def test_an_images_dropout_follows_from_its_seed():
    network, image = WideResNet38(width=8).train(), torch.randn(1, 3, 16, 16)

    def outputs(*seeds):
        seed_dropout(network, seeds)
        return network(image.expand(len(seeds), -1, -1, -1))[-1]

    together = outputs(5, 6)
    torch.testing.assert_close(together[1], outputs(6)[0])
    assert not torch.allclose(together[0], together[1])
