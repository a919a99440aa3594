import pytest

from ipm_wsss.datasets.readers.nothing import may_mean_nothing
from ipm_wsss.datasets.readers.voc import VOC_CLASSES


@pytest.mark.parametrize(
    "name",
    [
        *("good", "OK", "No Finding", "NoFinding", "no_label", "notumor", "non-crack", "nodent"),
        *("Uncracked", "defect-free", "Tomato___healthy", "Unlabeled", "NaN", "N/A", "#REF!"),
        *("-", "?", "0", "-1", "None", "without_helmet", "other", "i.O."),
    ],
)
def test_names_that_are_asked_about(name):
    assert may_mean_nothing([[name], ["dent"]]) == [name]


def test_things_are_not_asked_about():
    things = [*VOC_CLASSES[1:], "notebook", "book", "nose", "uniform", "control panel", "goods"]
    assert may_mean_nothing([name] for name in [*things, "0", "1", "2", "nodule", "noodles"]) == []
    assert may_mean_nothing([["empty bottle", "cup"]]) == []
