"""Masks that a person mended. They are kept in the run, and win over what it generates."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..structures import IGNORE, Size
from .files import digest, digest_of_file, is_whole, visible_files, without_suffix, write_bytes
from .images import Pixels
from .masks import encode_mask, mask_path, read_painted_mask
from .run import CORRECTIONS, MASKS
from .seal import is_unedited
from .workshop import Workshop


def corrected(mask: Pixels, folder: Path, image_id: str) -> Pixels:
    """255 in a correction leaves the pixel as it is."""
    path = mask_path(folder, image_id)
    if not path.exists():
        return mask
    marks = read_painted_mask(path)
    return np.where(marks == IGNORE, mask, marks)


class Corrections:
    """Those in the run's folder for them, and the masks that were edited in place.

    Making this object reads and checks them; only `keep` writes. `sizes` names the images that
    get masks. What was drawn for one of the `changed` photos no longer counts.
    """

    def __init__(
        self,
        shop: Workshop,
        sizes: Mapping[str, Size],
        classes: Sequence[str],
        changed: Collection[str] = (),
    ) -> None:
        self._shop, self._classes, self.folder = shop, classes, shop.path / CORRECTIONS
        self._sizes = {name: size for name, size in sizes.items() if name not in changed}
        stored = _masks_in(self.folder)
        self.outdated = [path for name, path in stored.items() if name in changed]
        self.unmatched = [path for name, path in stored.items() if name not in sizes]
        self._problems: list[str] = []
        self.late: list[str] = []
        self.edits = self._find_edits()
        stored = {n: p for n, p in stored.items() if n in self._sizes and n not in self.edits}
        for name, path in stored.items():
            self._checked(path, name)
        if self._problems:
            raise InputError.listing(self._problems)
        self.digests = {name: digest_of_file(path) for name, path in stored.items()}
        self.digests |= {name: digest(content) for name, (content, _) in self.edits.items()}

    def keep(self) -> None:
        """Copy each edit to the corrections. From then on the edited file is ours to replace."""
        while self.outdated:
            self._shop.set_aside(self.outdated.pop())
        made = self._shop.current.made(MASKS)
        for name, (content, edited) in self.edits.items():
            path = mask_path(self.folder, name)
            if path.exists() and digest_of_file(path) != digest(content):
                self._shop.set_aside(path, copy=True)
            write_bytes(path, content)
            made.keys[f"{name}.png"], made.digests[f"{name}.png"] = "", edited
        if self.edits:
            self._shop.current.save(MASKS, made)

    def keep_late_edits(self) -> None:
        """Those made while the run worked. A faulty one is left to be set aside."""
        self.edits = self._find_edits()
        self.keep()
        self.late += self.edits

    def _find_edits(self) -> dict[str, tuple[bytes, str]]:
        """By id: the mask as we would write it, and the digest of the file as it is."""
        edits, written = {}, self._shop.current.made(MASKS).digests
        for name, path in _masks_in(self._shop.current.folder(MASKS)).items():
            if name not in self._sizes:
                continue
            ours, found = written.get(f"{name}.png"), digest_of_file(path)
            if found == ours or not is_whole(path) or (ours is None and is_unedited(path)):
                continue
            mask = self._checked(path, name)
            if mask is not None and digest(content := encode_mask(mask)) != ours:
                edits[name] = (content, found)
        return edits

    def _checked(self, path: Path, name: str) -> Pixels | None:
        try:
            mask, (height, width) = read_painted_mask(path), self._sizes[name]
            if mask.shape != (height, width):
                found = f"{mask.shape[1]}x{mask.shape[0]}"
                raise InputError(f"{path} is {found}, but its image is {width}x{height}.")
            if len(strays := mask[(mask >= len(self._classes)) & (mask != IGNORE)]):
                raise InputError(
                    f"{path} has the value {strays[0]}, but the classes are 0 to "
                    f"{len(self._classes) - 1}."
                )
        except InputError as error:
            self._problems.append(f"{error} Mend this correction, or move it out of the run.")
            return None
        return mask


def _masks_in(folder: Path) -> dict[str, Path]:
    names = visible_files(folder, {".png"}) if folder.is_dir() else []
    return {without_suffix(n): folder / n for n in names if n.endswith(".png")}
