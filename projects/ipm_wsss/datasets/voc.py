"""A folder in the PASCAL VOC layout, read for its tags."""

from functools import cached_property
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from ..errors import InputError, some
from ..store.classes import name_key, read_classes, with_background
from ..store.files import read_lines
from ..store.images import IMAGE_SUFFIXES, id_within, visible_files
from ..structures import BACKGROUND, Record

VOC_CLASSES = (
    *(BACKGROUND, "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair"),
    *("cow", "diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep"),
    *("sofa", "train", "tvmonitor"),
)
LISTS = "ImageSets/Segmentation"


class VocFolder:
    """Images in `JPEGImages`, tags in `Annotations`, lists in `ImageSets/Segmentation`."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)
        self.image_folder = self.root / "JPEGImages"
        if not self.root.is_dir():
            raise InputError(f"The data folder {self.root} does not exist.")
        absent = [n for n in ("JPEGImages", "Annotations", LISTS) if not (self.root / n).is_dir()]
        if absent:
            raise InputError(f"{self.root} is not a VOC folder: it has no {some(absent)}.")

    def has_split(self, split: str) -> bool:
        return self._list_file(split).is_file()

    @property
    def training_split(self) -> str:
        return "train_aug" if self.has_split("train_aug") else "train"

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """From `classes.txt`; else VOC's own, if the tags are among them; else the tags, sorted."""
        if (self.root / "classes.txt").is_file():
            return read_classes(self.root / "classes.txt")
        spellings = {name for names in self._training_tags.values() for name in names}
        names = {name_key(name): name for name in sorted(spellings)}
        if names.keys() <= set(VOC_CLASSES):
            return VOC_CLASSES
        return with_background([names[key] for key in sorted(names)], self.root / "Annotations")

    def tagged_records(self) -> list[Record]:
        """The training images with their tags."""
        values = {name_key(name): value for value, name in enumerate(self.classes) if value}
        records = []
        for image_id, names in self._training_tags.items():
            strangers = sorted(name for name in names if name_key(name) not in values)
            if strangers:
                raise InputError(
                    f"{self._annotation(image_id)} has the tag {strangers[0]!r}, which is not "
                    f"among the foreground classes ({some(self.classes[1:])})."
                )
            tags = tuple(sorted({values[name_key(name)] for name in names}))
            records.append(Record(image_id, self._images[image_id], tags))
        if not any(record.tags for record in records):
            raise InputError(f"No training image in {self.root} has a tag.")
        return records

    def held_out_records(self, split: str) -> list[Record]:
        """The images of a list that are not trained on. Their tags are never read."""
        ids = [image_id for image_id in self._ids(split) if image_id not in self._training_tags]
        return [Record(image_id, self._images[image_id], ()) for image_id in ids]

    def _list_file(self, split: str) -> Path:
        return self.root / LISTS / f"{split}.txt"

    def _annotation(self, image_id: str) -> Path:
        return self.root / "Annotations" / f"{image_id}.xml"

    @cached_property
    def _images(self) -> dict[str, Path]:
        images: dict[str, Path] = {}
        for path in visible_files(self.image_folder, IMAGE_SUFFIXES):
            other = images.setdefault(id_within(self.image_folder, path), path)
            if other != path:
                raise InputError(f"{other} and {path} would share one mask. Rename one.")
        return images

    def _ids(self, split: str) -> list[str]:
        path = self._list_file(split)
        ids = list(dict.fromkeys(self._listed_id(line) for line in read_lines(path) if line))
        if not ids:
            raise InputError(f"{path} lists no images.")
        absent = [repr(image_id) for image_id in ids if image_id not in self._images]
        if absent:
            raise InputError(f"{path} lists images that {self.image_folder} lacks: {some(absent)}.")
        return ids

    def _listed_id(self, line: str) -> str:
        """Lists in circulation give an id, a file name, or `/JPEGImages/x.jpg /Masks/x.png`."""
        # Not any first word: in VOC's per-class lists, `x -1` means that x lacks the class.
        for text in (line, line.split()[0]) if "JPEGImages" in line else (line,):
            name = text.replace("\\", "/").rpartition("JPEGImages/")[2]
            suffix = PurePosixPath(name).suffix
            if name in self._images:
                return name
            if suffix.lower() in IMAGE_SUFFIXES and name.removesuffix(suffix) in self._images:
                return name.removesuffix(suffix)
        return line

    @cached_property
    def _training_tags(self) -> dict[str, set[str]]:
        return {i: _read_tags(self._annotation(i)) for i in self._ids(self.training_split)}


def _read_tags(path: Path) -> set[str]:
    """Names of the top-level objects. Their `part` elements (head, hand) are not classes."""
    try:
        annotation = ElementTree.parse(path).getroot()
    except (OSError, ValueError, ElementTree.ParseError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the tags in {path}: {reason}.") from error
    if annotation.tag.rpartition("}")[2] != "annotation":
        raise InputError(f"{path} is not a VOC annotation: its root is <{annotation.tag}>.")
    objects = annotation.findall("{*}object")
    names = {" ".join(thing.findtext("{*}name", "").split()) for thing in objects}
    if "" in names:
        raise InputError(f"{path} has an <object> without a <name>.")
    return names
