"""Which object each pixel of a mask belongs to: 0 is none, and n is object n.

They are a grey PNG in a private chunk of the mask's file, so the two are never out of step.
Other programs skip that chunk.
"""

from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .images import opened

Instances = NDArray[np.uint16]

_CHUNK = b"obJS"  # the last capital tells an editor to drop it once the pixels change


def instances_chunk(instances: Instances) -> tuple[bytes, bytes]:
    """Its name and content. They may be on any grid that spans the mask."""
    content = BytesIO()
    Image.fromarray(instances.astype(np.uint16, copy=False)).save(content, format="PNG")
    return _CHUNK, content.getvalue()


def read_instances(mask_file: Path) -> Instances | None:
    """At the mask's size, or None if it has none."""
    with opened(mask_file) as mask:
        for name, content, *_ in getattr(mask, "private_chunks", ()):
            if name == _CHUNK:
                numbers = Image.open(BytesIO(content), formats=["PNG"])
                return np.array(numbers.resize(mask.size, Image.Resampling.NEAREST), np.uint16)
    return None
