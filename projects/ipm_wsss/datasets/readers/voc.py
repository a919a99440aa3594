"""PASCAL VOC's layout, and its XML files by themselves."""

from pathlib import Path
from xml.etree import ElementTree

from ...errors import InputError, some
from ...store.classes import name_key
from ...store.files import read_lines, visible_files, without_suffix
from ...structures import BACKGROUND
from .index import ImageIndex
from .tagging import Tagging
from .voc_lists import read_class_lists

VOC_CLASSES = (
    *(BACKGROUND, "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair"),
    *("cow", "diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep"),
    *("sofa", "train", "tvmonitor"),
)
LISTS, TRUTH = "ImageSets/Segmentation", "SegmentationClass"
_CLASS_LISTS = "ImageSets/Main"


def read_voc(root: Path, index: ImageIndex) -> Tagging:
    """The images of `train_aug.txt`, else `train.txt`, else all; `val.txt` is held out."""
    annotations, flagged = root / "Annotations", read_class_lists(root / _CLASS_LISTS, index)
    sources = [annotations] * annotations.is_dir() + [root / _CLASS_LISTS] * bool(flagged)
    if not sources:
        raise InputError(f"{root} has JPEGImages but no Annotations. Give the tags with --tags.")
    tagging = Tagging(sources[0], reading=[f"Tags: {' and '.join(map(str, sources))}"])
    lists = {path.stem: path for path in (root / LISTS).glob("*.txt")}
    if "val" in lists:
        tagging.held_out = _listed(lists["val"], index, tagging)
    if training := lists.get("train_aug") or lists.get("trainaug") or lists.get("train"):
        files = _listed(training, index, tagging)
    else:
        files = sorted({*index.files} - {*tagging.held_out})
    tagging.held_out = sorted({*tagging.held_out} - {*files})
    for file in files:
        xml, flags = annotations / f"{without_suffix(file)}.xml", flagged.get(file, {})
        with tagging.collecting():
            tagging.add(file, [name for name in flags if flags[name]])
            if not flags or xml.exists():
                tagging.add(file, _read_tags(xml))
            elif unsure := [name for name in flags if flags[name] is None]:
                raise InputError(
                    f"{file} has a 0 for {some(unsure)} in {root / _CLASS_LISTS}, and no XML file "
                    "to settle it. Write 1 for present and -1 for absent."
                )
    tagging.note_left_out(index, f"are in no list in {root / LISTS}")
    if {name_key(name) for name in set().union(*tagging.tags.values())} <= {*VOC_CLASSES}:
        tagging.declared, tagging.ordered = list(VOC_CLASSES), True
    return tagging


def read_xml_folder(folder: Path, index: ImageIndex) -> Tagging:
    """One XML file an image, named after it."""
    tagging = Tagging(folder, reading=[f"Tags: the objects in the XML files of {folder}"])
    for name in visible_files(folder, {".xml"}):
        with tagging.collecting(f"{folder / name}: "):
            tagging.add(index.find(without_suffix(name)), _read_tags(folder / name))
    tagging.note_left_out(index, f"have no XML file in {folder}")
    return tagging


def listed_images(root: Path, name: str) -> list[Path]:
    """The photos that one of a VOC folder's lists names."""
    index, tagging = ImageIndex(root / "JPEGImages"), Tagging(root)
    files = _listed(root / LISTS / f"{name}.txt", index, tagging)
    if tagging.problems:
        raise InputError.listing(tagging.problems)
    return [index.folder / file for file in files]


def _listed(path: Path, index: ImageIndex, tagging: Tagging) -> list[str]:
    """Lists in circulation give an id, a file name, or `/JPEGImages/x.jpg /Masks/x.png`."""
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line]
    if not lines:
        tagging.problems.append(f"{path} lists no images.")
    files = []
    for number, line in lines:
        # Not any first word: in VOC's per-class lists, `x -1` means that x lacks the class.
        paired = "JPEGImages" in line and not index.candidates(line)
        with tagging.collecting(f"{path}, line {number}: "):
            files.append(index.find(line.split()[0] if paired else line))
    return files


def _read_tags(path: Path) -> set[str]:
    """Names of the top-level objects. Their `part` elements (head, hand) are not classes."""
    try:
        annotation = ElementTree.parse(path).getroot()
    except (OSError, ValueError, ElementTree.ParseError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the tags in {path}: {reason}.") from error
    if annotation.tag.rpartition("}")[2] != "annotation":
        raise InputError(f"{path} is not a VOC annotation: its root is <{annotation.tag}>.")
    names = {thing.findtext("{*}name", "").strip() for thing in annotation.findall("{*}object")}
    if "" in names:
        raise InputError(f"{path} has an <object> without a <name>.")
    return names
