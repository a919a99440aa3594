"""Masks that a person mended. They are kept in the run, and win over what it generates."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..errors import InputError
from ..structures import IGNORE, Collection, Size
from .files import digest, digest_of_file, is_whole, visible_files, without_suffix, write_bytes
from .images import Pixels, has_image_suffix, read_photo
from .masks import encode_mask, mask_path, read_painted_mask
from .outlines import Sheet, recording
from .run import CORRECTIONS, MASKS
from .seal import GIVEN_MARKS, WHOLE_EDIT, is_unedited, signature_in
from .workshop import Workshop


def corrected(mask: Pixels, correction: Path) -> Pixels:
    """255 leaves a pixel as it is, unless the correction is a whole mask that was edited."""
    marks = read_painted_mask(correction)
    whole = signature_in(correction) == WHOLE_EDIT
    return marks if whole else np.where(marks == IGNORE, mask, marks)


def check_marks(marks: Pixels, path: Path, size: Size | None, collection: Collection) -> None:
    if size and marks.shape != size:
        found = f"{marks.shape[1]}x{marks.shape[0]}"
        raise InputError(f"{path} is {found}, but its image is {size[1]}x{size[0]}.")
    first, last = int(not collection.has_background), len(collection.classes) - 1
    if len(strays := marks[((marks > last) | (marks < first)) & (marks != IGNORE)]):
        raise InputError(
            f"{path} has the value {strays[0]}, but the classes are {first} to {last}."
        )


@dataclass(frozen=True)
class Given:
    """What `--corrections` brought."""

    marks: dict[str, bytes] = field(default_factory=dict)  # by id, as PNGs to spare memory
    sheets: Sequence[Sheet] = ()  # the outlines that they were taken from
    notes: Sequence[str] = ()

    @staticmethod
    def encoded(marks: Pixels) -> bytes:
        return encode_mask(marks, GIVEN_MARKS)


class Origin(NamedTuple):
    """Digests of a correction, and of the photo that it was drawn for."""

    correction: str
    photo_file: str
    photo_pixels: str  # these stay the same when only the photo's metadata changes


class Corrections:
    """Those in the run's folder for them, the masks that were edited in place, and those given.

    Making this object reads and checks them; only `keep` writes. `photos` are the digests of
    today's photos, and `masked_photos` of those that the run's masks were made for.
    """

    def __init__(
        self,
        shop: Workshop,
        collection: Collection,
        sizes: Mapping[str, Size],
        photos: Mapping[str, str],
        masked_photos: Mapping[str, str],
        given: Given | None = None,
    ) -> None:
        self._shop, self._collection, self._sizes = shop, collection, sizes
        self._images = {record.id: record.image for record in collection.training}
        self._photos, self._masked_photos = photos, {**photos, **masked_photos}
        self._origins = {n: Origin(*o) for n, o in shop.manifest.get("corrections", {}).items()}
        self._problems: list[str] = []
        self.folder = shop.path / CORRECTIONS
        self.late: list[str] = []
        self.unmatched: list[Path] = []  # they belong to no image
        self.edits = self._find_edits()
        present = [*self.edits]
        for name, path in self._masks_in(self.folder).items():
            if name not in self._images:
                self.unmatched.append(path)
            elif name not in self.edits:
                present.append(name)
                if (found := digest_of_file(path)) != self._origins.get(name, [None])[0]:
                    self._checked(path, sizes[name])
                    self._origins[name] = self._origin(name, found, photos[name])
        if self._problems:
            raise InputError.listing(self._problems)
        self.digests = {n: self._origins[n].correction for n in present if self._fits_photo(n)}
        self._given, self._taken = given or Given(), dict(shop.manifest.get("taken", {}))
        self._merged = self._merge_given()
        self.outdated = [name for name in present if name not in self.digests]

    def files(self) -> dict[str, str]:
        """Those that apply, by id."""
        return {name: str(mask_path(self.folder, name).absolute()) for name in self.digests}

    def keep(self) -> None:
        """Copy each edit, and all that was given, to the corrections."""
        self._keep_edits()
        for name, content in self._merged.items():
            self._write(name, content)
        if self._merged:  # last, so that after a kill the same command takes them again
            self._shop.note("taken", self._taken)
        if self._merged and self._given.sheets:
            with recording(self._shop.path, warnings.warn) as remember:
                for sheet in self._given.sheets:
                    remember(*sheet)

    def _keep_edits(self) -> None:
        """From then on the edited file is ours to replace."""
        self._shop.note("corrections", self._origins)
        for name, (content, _) in self.edits.items():
            self._write(name, content)
        self._shop.current.claim(MASKS, {f"{n}.png": file for n, (_, file) in self.edits.items()})

    def _write(self, name: str, content: bytes) -> None:
        path = mask_path(self.folder, name)
        if path.exists() and digest_of_file(path) != digest(content):
            self._shop.set_aside(path, copy=True)
        write_bytes(path, content)

    def _merge_given(self) -> dict[str, bytes]:
        """By id: the earlier correction with the given marks on top, where that changes it."""
        merged = {}
        for name, content in self._given.marks.items():
            given = digest(content)
            if name in self.digests:
                if self._taken.get(name) == given:  # the command again must not undo later work
                    continue
                content = self._over_earlier(name, np.array(Image.open(BytesIO(content))))
            merged[name], self._taken[name] = content, given
            self.digests[name] = digest(content)
            self._origins[name] = self._origin(name, digest(content), self._photos[name])
        return merged

    def _over_earlier(self, name: str, marks: Pixels) -> bytes:
        is_edit = name in self.edits
        path = mask_path(self._shop.current.folder(MASKS) if is_edit else self.folder, name)
        earlier = read_painted_mask(path)
        both = np.where(marks == IGNORE, earlier, marks)
        if not is_edit and np.array_equal(both, earlier):
            return path.read_bytes()
        whole = is_edit or signature_in(path) == WHOLE_EDIT
        return encode_mask(both, WHOLE_EDIT if whole else GIVEN_MARKS)

    def keep_late_edits(self) -> None:
        """Those made while the run worked. A faulty one is left to be set aside."""
        self.edits = self._find_edits()
        self._keep_edits()
        self.late += self.edits
        if (unfinished := self._shop.unfinished).made(MASKS).done:
            fitting = {f"{n}.png": edit[0] for n, edit in self.edits.items() if self._fits_photo(n)}
            unfinished.claim(MASKS, {file: digest(content) for file, content in fitting.items()})
            for file, content in fitting.items():
                write_bytes(unfinished.folder(MASKS) / file, content)

    def _find_edits(self) -> dict[str, tuple[bytes, str]]:
        """By id: the correction to keep, and the digest of the edited file."""
        edits, written = {}, self._shop.current.made(MASKS).digests
        for name, path in self._masks_in(self._shop.current.folder(MASKS)).items():
            ours, found = written.get(f"{name}.png"), digest_of_file(path)
            if found == ours or not is_whole(path) or (ours is None and is_unedited(path)):
                continue
            if name not in self._images:
                self.unmatched.append(path)
                continue
            photo = self._masked_photos[name]
            mask = self._checked(path, self._sizes[name] if photo == self._photos[name] else None)
            if mask is not None and digest(encode_mask(mask)) != ours:
                edits[name] = (content := encode_mask(mask, WHOLE_EDIT), found)
                self._origins[name] = self._origin(name, digest(content), photo)
        return edits

    def _origin(self, name: str, correction: str, photo: str) -> Origin:
        return Origin(correction, photo, self._pixels(name) if photo == self._photos[name] else "")

    def _fits_photo(self, name: str) -> bool:
        origin = self._origins[name]
        return origin.photo_file == self._photos[name] or origin.photo_pixels == self._pixels(name)

    def _pixels(self, name: str) -> str:
        pixels, size = read_photo(self._images[name])
        return f"{size} {digest(pixels.tobytes())}"

    def _checked(self, path: Path, size: Size | None) -> Pixels | None:
        try:
            mask = read_painted_mask(path)
            check_marks(mask, path, size, self._collection)
        except InputError as error:
            self._problems.append(f"{error} Mend this correction, or move it out of the run.")
            return None
        return mask

    def _masks_in(self, folder: Path) -> dict[str, Path]:
        names = visible_files(folder) if folder.is_dir() else []
        for name in (name for name in names if not name.endswith(".png")):
            if without_suffix(name) in self._images and has_image_suffix(name):
                self.unmatched.append(folder / name)  # an editor saved it in another format
        return {without_suffix(name): folder / name for name in names if name.endswith(".png")}
