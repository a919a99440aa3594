import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.ops import dense_crf
from ipm_wsss.ops.lattice import LatticeFilter
from ipm_wsss.ops.maps import resize
from ipm_wsss.store.images import read_photo

IRNET = dict(
    gaussian_xy=3, gaussian_weight=3, bilateral_xy=50, bilateral_rgb=5, bilateral_weight=10
)
DEEPLAB = dict(
    gaussian_xy=1, gaussian_weight=3, bilateral_xy=67, bilateral_rgb=3, bilateral_weight=4
)


def blobs(labels, size):
    return resize(2 * torch.randn(labels, 4, 4), size).softmax(dim=0)


@pytest.mark.parametrize("spatial", [False, True])
@pytest.mark.parametrize(("labels", "settings"), [(2, IRNET), (3, {}), (4, IRNET), (21, {})])
def test_equals_pydensecrf(shapes, labels, settings, spatial):
    settings = settings if spatial else dict(settings, gaussian_weight=0)
    oracle = pytest.importorskip("pydensecrf.densecrf")
    image = read_photo(shapes / "JPEGImages/shapes_0000.jpg")[0]
    probs = blobs(labels, image.shape[:2]).numpy()
    kernels = DEEPLAB | settings
    crf = oracle.DenseCRF2D(image.shape[1], image.shape[0], labels)
    crf.setUnaryEnergy(-np.log(probs.clip(1e-5)).reshape(labels, -1))
    crf.addPairwiseGaussian(kernels["gaussian_xy"], kernels["gaussian_weight"])
    crf.addPairwiseBilateral(
        kernels["bilateral_xy"], kernels["bilateral_rgb"], image, kernels["bilateral_weight"]
    )
    expected = np.array(crf.inference(10)).reshape(probs.shape)
    assert np.abs(expected - probs).mean() > 0.01
    ours = dense_crf(image, probs, **settings)
    # Its spatial kernel only approximates a Gaussian. The colour kernels are the same lattice.
    assert np.abs(ours - expected).mean() < (3e-3 if spatial else 1e-4)
    assert (ours.argmax(axis=0) == expected.argmax(axis=0)).mean() > 0.99


@pytest.mark.parametrize(("weight", "dtype"), [(4, torch.float16), (1e6, torch.float32)])
def test_the_lattice_is_halved_only_where_its_sums_fit(weight, dtype):
    flat_image = torch.zeros(5, 10_000)
    lattice = LatticeFilter(flat_image, weight, halved=True)
    assert lattice.dtype == dtype
    total = lattice(torch.ones(10_000, 9, dtype=dtype)).float()
    torch.testing.assert_close(total, torch.full_like(total, weight), rtol=3e-3, atol=0)


def test_moves_a_boundary_onto_the_colour_edge():
    image = torch.zeros(30, 40, 3, dtype=torch.uint8)
    image[:, 20:] = 200
    right = torch.where(torch.arange(40) >= 16, 0.7, 0.3).expand(30, 40)
    labels = dense_crf(image, torch.stack([1 - right, right])).argmax(dim=0)
    assert labels.tolist() == [[0] * 20 + [1] * 20] * 30


def test_stacked_problems_are_independent():
    image = np.array(Image.radial_gradient("L").resize((24, 20)).convert("RGB"))
    problems = torch.stack([blobs(3, (20, 24)), blobs(3, (20, 24))])
    apart = torch.stack([dense_crf(image, probs) for probs in problems])
    torch.testing.assert_close(dense_crf(image, problems), apart, atol=1e-4, rtol=0)


@pytest.mark.parametrize("shape", [(1, 5, 6), (2, 1, 1), (3, 1, 40), (0, 3, 3)])
def test_degenerate_sizes_give_distributions(shape):
    image = torch.randint(256, (*shape[1:], 3), dtype=torch.uint8)
    marginals = dense_crf(image, torch.zeros(shape))
    torch.testing.assert_close(marginals, torch.ones(shape) / shape[0])


@pytest.mark.parametrize("image", [torch.zeros(4, 5, 3), torch.zeros(5, 4, 3, dtype=torch.uint8)])
def test_a_float_or_transposed_image_is_refused(image):
    with pytest.raises(ValueError, match="uint8"):
        dense_crf(image, torch.ones(2, 4, 5))
