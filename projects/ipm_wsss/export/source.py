"""What every export needs: the run's masks with their photos, and a safe place to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.readers.listing import LISTING_FILE, read_listing
from ..errors import InputError
from ..store.masks import mask_path
from ..structures import Collection


def masked_images(run: Path) -> Collection:
    if not (run / LISTING_FILE).is_file():
        raise InputError(f"{run} is not the folder of a run.")
    collection = read_listing(run / LISTING_FILE)
    for record in collection.training:
        if not mask_path(run / "masks", record.id).is_file():
            raise InputError(f"{run} has no mask for {record.id} yet. Finish the run first.")
    return collection


@contextmanager
def new_path(out: Path) -> Iterator[Path]:
    """A scratch path for a file or a folder, which becomes `out` when the block ends."""
    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} exists already. Choose a new --out.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix=".", dir=out.parent)
    except OSError as error:
        raise InputError(f"Cannot write to {out.parent}: {error.strerror}.") from error
    with scratch as folder:
        yield Path(folder, "export")
        if out.is_dir():
            out.rmdir()
        Path(folder, "export").replace(out)
