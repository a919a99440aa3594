"""A `DetailHead` on a frozen backbone, as an MMSegmentation segmentor."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor

from ..ops.colours import COLOUR_CHANNELS, colour_features
from ..ops.maps import shrunk_size
from .base import Samples
from .patch_segmentor import PatchSegmentor
from .precision import autocast
from .scale_gauge import ScaleGauge, View
from .tiled import original_of, prepared

DETAIL_SIDE = 256  # of the longer side of the photo that the head sees


@MODELS.register_module()
class DetailSegmentor(PatchSegmentor):
    """It trains on what `SamplePixels` draws from stored features."""

    def _init_decode_head(self, decode_head: dict) -> None:
        super()._init_decode_head(decode_head)
        self.gauge = ScaleGauge(sum(self.backbone.level_channels))

    def tile_for(self, image: Tensor, sample: SegDataSample) -> int | None:
        if not self.gauge.is_large(sample.ori_shape):
            return None

        def view_of(shown: Tensor, features: Tensor | None = None) -> View:
            if features is None:
                features = torch.cat(self.extract_feat(shown[None]), dim=1)[0]
            logits = self.possible(self._decoded((features[None],), shown[None])[0])
            kept = self.contending(logits)
            labels = kept.nonzero()[:, 0][logits[kept].argmax(dim=0)]
            return View(
                features, labels.flatten().bincount(minlength=len(kept))[1:] / labels.numel()
            )

        def see(rows: slice, columns: slice) -> View:
            return view_of(prepared(self, photo[rows, columns], max(image.shape)))

        photo, whole = original_of(sample), view_of(image, sample.get("features"))
        sample.features = whole.features  # so that it is not encoded again
        tiled = self.gauge.prefers_tiles(whole, sample.ori_shape, see)
        return self.gauge.usual_side() if tiled else None

    def view_logits(self, inputs: Tensor) -> Tensor:
        return self._decoded(self.extract_feat(inputs), inputs)

    def loss(self, inputs: Tensor, data_samples: Samples) -> dict[str, Tensor]:
        means = torch.stack([sample.mean_feature for sample in data_samples])
        self.gauge.observe(means, [sample.ori_shape for sample in data_samples])
        with autocast(self.precision, inputs.device):
            logits = self.decode_head((inputs[:, :-COLOUR_CHANNELS], inputs[:, -COLOUR_CHANNELS:]))
        return add_prefix(self.decode_head.loss_by_feat(logits.float(), data_samples), "decode")

    def decode(
        self, levels: tuple[Tensor, ...], rgb: Tensor, values: Tensor | None = None
    ) -> Tensor:
        """Logits for photos [B, 3, H, W] from 0 to 255, of the mask `values` or of all."""
        size = shrunk_size(rgb.shape[-2:], DETAIL_SIDE)
        colours = colour_features(F.interpolate(rgb, size, mode="bilinear", antialias=True))
        with autocast(self.precision, rgb.device):
            return self.decode_head((*levels, colours), values).float()

    def stored_logits(self, image: Tensor, sample: SegDataSample) -> Tensor:
        return self._decoded((sample.features[None],), image[None])[0]

    def _decoded(self, levels: tuple[Tensor, ...], inputs: Tensor) -> Tensor:
        return self.decode(levels, self.colours_of(inputs))
