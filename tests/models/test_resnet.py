import pytest
import torch
import torchvision
from torch.testing import assert_close

from ipm_wsss.errors import InputError
from ipm_wsss.models.backbones.convolution import convolve
from ipm_wsss.models.backbones.resnet import FrozenNormResNet


@pytest.fixture
def stock(tmp_path):
    network = torchvision.models.resnet18()
    for _ in range(3):
        network(torch.randn(4, 3, 32, 32))  # moves BatchNorm's statistics
    torch.save(network.state_dict(), tmp_path / "stock.pth")
    return network.eval()


def test_values_and_gradients_equal_torchvisions(stock, tmp_path):
    ours = FrozenNormResNet(18, str(tmp_path / "stock.pth"), train_norm=True)
    ours.init_weights()
    ours.train()
    images = torch.randn(2, 3, 45, 61)
    expected = torch.nn.Sequential(*list(stock.children())[:-2])(images)
    levels = ours(images)
    assert tuple(level.shape[1] for level in levels) == ours.level_channels
    assert_close(levels[-1], expected, atol=1e-4, rtol=1e-4)
    levels[-1].mean().backward()
    expected.mean().backward()
    for name, parameter in ours.named_parameters():
        assert_close(parameter.grad, stock.get_parameter(name).grad, atol=1e-4, rtol=1e-3)


@torch.no_grad()
def test_folded_weights_follow_a_later_load():
    first, second = FrozenNormResNet(18, width=8), FrozenNormResNet(18, width=8)
    images = torch.randn(1, 3, 32, 32)
    first(images)
    first.load_state_dict(second.state_dict())
    assert_close(first(images), second(images))


def test_weights_of_another_depth_are_refused(stock, tmp_path):
    with pytest.raises(InputError, match=r"missing: layer1\.2\.conv1"):
        FrozenNormResNet(34, str(tmp_path / "stock.pth")).init_weights()


def test_a_narrow_strided_1x1_convolution_trains():
    conv = torch.nn.Conv2d(4, 8, 1, stride=2)
    x = torch.randn(2, 4, 81, 128).contiguous(memory_format=torch.channels_last)
    expected = conv(x).detach()
    for _ in range(10):
        ours = convolve(conv, x.requires_grad_(), conv.weight, conv.bias)
        ours.sum().backward()
    torch.testing.assert_close(ours.detach(), expected)
    sums = 10 * x.detach()[..., ::2, ::2].sum(dim=(0, 2, 3))
    torch.testing.assert_close(conv.weight.grad[0, :, 0, 0], sums, atol=0.05, rtol=0)
