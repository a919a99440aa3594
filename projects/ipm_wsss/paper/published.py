"""The figures that the paper prints, on the full VOC2012. None of them is ours."""

from ..datasets.readers.voc import VOC_CLASSES

_TABLE_1 = {
    "irnet": "87.6 70.2 30.7 76.4 47.5 63.9 75.4 61.6 82.3 33.6 74.8 68.9 75.3 71.7 56.3 63.0 "
    "50.3 69.8 44.2 67.4 62.5 63.5",
    "irnet-ipm": "88.2 77.6 38.0 72.7 55.1 69.7 79.9 68.4 78.5 37.1 69.0 72.2 79.1 69.7 53.2 65.7 "
    "52.9 75.3 40.1 69.0 67.8 65.7",
    "seam": "88.8 68.5 33.3 85.7 40.4 67.3 78.9 76.3 81.9 29.1 75.5 48.1 79.9 73.8 71.4 75.2 "
    "48.9 79.8 40.9 58.2 53.0 64.5",
    "seam-ipm": "89.1 71.6 37.6 87.2 44.2 63.8 73.3 80.1 83.0 34.9 76.4 52.5 74.3 76.9 72.1 78.3 "
    "51.4 70.3 43.3 61.5 56.7 65.6",
}
BY_CLASS = {
    recipe: dict(zip((*VOC_CLASSES, "mIoU"), map(float, row.split()), strict=True))
    for recipe, row in _TABLE_1.items()
}

SEEDS_AND_MASKS = {
    "irnet": (48.3, 66.5),
    "irnet-ipm": (52.5, 68.1),
    "seam": (55.4, 63.6),
    "seam-ipm": (56.8, 64.8),
    "eps": (69.4, 71.6),
    "eps-ipm": (70.0, 71.9),
}

VAL_AND_TEST = {
    "irnet": (63.5, 64.8),
    "irnet-ipm": (65.7, 66.0),
    "seam": (64.5, 65.7),
    "seam-ipm": (65.6, 66.5),
    "eps": (71.0, 71.8),
    "eps-ipm": (71.4, 72.0),
}

ABLATION = {"classical": 48.3, "one-branch": 49.7, "two-branches": 51.9, "full": 52.5}
