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


@pytest.mark.parametrize("name", ["no parking sign", "free kick", "empty bottle", "other"])
def test_a_likely_object_is_only_a_faint_sign(name):
    taggings = [[name], ["stop sign"], ["corner kick"]]
    assert may_mean_nothing(taggings) == []
    assert may_mean_nothing(taggings, faintly=True) == [name]


@pytest.mark.parametrize(
    ("name", "beside"),
    [
        ("without face mask", "with face mask"),
        ("clean_surface", "cracked_surface"),
        ("no visible damage", "dent"),
        ("road without potholes", "puddle"),
        ("MT_Free", "MT_Crack"),
    ],
)
def test_a_longer_name_that_denies_something_is_asked_about(name, beside):
    assert may_mean_nothing([[name], [beside], ["cup"]]) == [name]
