"""The segmenter's masks of VOC's test images, packed as the evaluation server wants them."""

import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.readers.voc import LISTS, VOC_CLASSES, listed_images
from ..engine.trained import trained_in
from ..errors import InputError
from ..pipeline.predict import predict
from ..store.run import Run

# Competition 6 allows training data besides VOC's, and ImageNet is such data.
_FOLDER = "results/VOC2012/Segmentation/comp6_test_cls"


def write(run: Run, path: Path) -> list[str]:
    root = Path(trained_in(run)[0].data_root)
    if run.collection.classes != VOC_CLASSES:
        raise InputError(f"{run.path} was not trained on VOC's 20 classes in VOC's order.")
    if not (root / LISTS / "test.txt").is_file():
        raise InputError(
            f"{root / LISTS / 'test.txt'} is missing. Download VOC2012's test images from its "
            "evaluation server, and unpack them over the training data."
        )
    with TemporaryDirectory() as scratch, tarfile.open(path, "w:gz") as archive:
        predict(run.path, listed_images(root, "test"), Path(scratch))
        for mask in sorted(Path(scratch).glob("*.png")):
            archive.add(mask, f"{_FOLDER}/{mask.name}")
    return []
