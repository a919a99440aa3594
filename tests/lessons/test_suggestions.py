from pathlib import Path

import numpy as np

from ipm_wsss.evaluation.confidence import Evidence
from ipm_wsss.lessons.suggestions import worth_correcting
from ipm_wsss.structures import Record


def images(name, look, count, tags, overlap):
    noise, ones = np.random.default_rng(look).normal(0, 0.01, (count, 8)), np.ones(len(tags))
    return [
        Evidence(Record(f"{name}{n}", Path(), tags), 0.1 * ones, overlap * ones, dict(gist=gist))
        for n, gist in enumerate(np.eye(8)[look] + noise)
    ]


EVIDENCE = [
    *images("steady", 0, 20, (1,), 0.8),
    *images("usual", 1, 12, (2,), 0.2),
    *images("other", 2, 7, (2,), 0.2),
    *images("odd", 3, 1, (2,), 0),
    *images("untagged", 4, 30, (), 0),
]


def kinds(corrected, count):
    return [r.id.rstrip("0123456789") for r in worth_correcting(EVIDENCE, corrected, count)]


def test_typical_images_of_the_weakest_class_come_first_and_an_outlier_late():
    assert kinds((), 4) == ["usual", "steady", "other", "odd"]


def test_what_is_corrected_stands_for_its_like():
    assert kinds({"usual3", "steady0"}, 2) == ["other", "odd"]
    assert len(kinds({"usual3"}, 100)) == 39
