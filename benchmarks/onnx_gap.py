"""The mIoU of a run's ONNX file beside that of `predict`."""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from ipm_wsss import Segmenter
from ipm_wsss.evaluation.folders import score_folders
from ipm_wsss.export import export
from ipm_wsss.export.selection import Selection
from ipm_wsss.store.images import read_photo
from ipm_wsss.store.masks import mask_path, write_mask
from ipm_wsss.store.run import Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--every", type=int, default=1, help="take only every nth photo")
    args = parser.parse_args()
    export(args.run, "onnx", args.out / "model.onnx", Selection())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(args.out / "model.onnx", options)
    segmenter, collection = Segmenter(args.run), Run(args.run).collection
    for record in (collection.held_out or collection.training)[:: args.every]:
        image = read_photo(record.image)[0].transpose(2, 0, 1)[None].astype(np.float32)
        (mask,) = session.run(["mask"], dict(image=image))
        write_mask(mask_path(args.out / "onnx", record.id), mask[0].astype(np.uint8))
        write_mask(mask_path(args.out / "predict", record.id), segmenter.predict(record.image))
    for name in ("predict", "onnx"):
        labels = (collection.classes, collection.has_background)
        score = score_folders(args.out / name, args.truth, *labels)
        print(f"{name}: {score['mIoU']:.1f} mIoU on {score['images']} images")


if __name__ == "__main__":
    main()
