"""`ipm-wsss export`: a run's segmenter and masks in the forms that other tools read."""

from importlib import import_module
from pathlib import Path

from ..errors import require_no_loop, unknown

FORMATS = ("mmseg", "onnx", "coco", "voc-submission")


def export(run: Path, kind: str, out: Path) -> None:
    """`out` must not exist yet, and appears only once it is whole."""
    if kind not in FORMATS:
        raise unknown("format", kind, FORMATS)
    from ..store.files import new_path
    from ..store.run import Run, refuse_folder_of_a_run

    require_no_loop(run, out)
    refuse_folder_of_a_run(out)
    source = Run(run)
    with new_path(out) as scratch:
        import_module(f".{kind.replace('-', '_')}", __name__).write(source, scratch, out)
