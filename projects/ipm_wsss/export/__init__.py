"""`ipm-wsss export`: a run's segmenter and masks in the forms that other tools read."""

from importlib import import_module
from pathlib import Path

from ..errors import InputError, require_no_loop, unknown
from .selection import Selection

_SPLIT_FORMATS = ("mmseg", "yolo", "huggingface")
_MASK_FORMATS = (*_SPLIT_FORMATS, "coco")
FORMATS = (*_MASK_FORMATS, "onnx", "voc-submission")


def export(source: Path, kind: str, out: Path, selection: Selection) -> list[str]:
    """`out` must not exist yet, and appears only once it is whole. Returns notes for the user."""
    _check(kind, selection)
    from ..store.files import is_run, new_path
    from ..store.predictions import holds_predictions
    from ..store.run import Run, refuse_folder_of_a_run
    from .source import open_source

    require_no_loop(source, out)
    refuse_folder_of_a_run(out)
    write = import_module(f".{kind.replace('-', '_')}", __name__).write
    is_predicted = holds_predictions(source) and not is_run(source)
    if kind not in _MASK_FORMATS:
        if is_predicted:
            raise InputError(f"{source} holds predictions. Export {kind} from the run's folder.")
        with new_path(out) as scratch:
            return write(Run(source), scratch)
    masks = open_source(source, is_predicted, selection, splits=kind in _SPLIT_FORMATS)
    with new_path(out) as scratch:
        write(masks, scratch, out)
    return masks.notes


def _check(kind: str, selection: Selection) -> None:
    if kind not in FORMATS:
        raise unknown("format", kind, FORMATS)
    if selection.val is not None and kind not in _SPLIT_FORMATS:
        raise InputError(f"The format {kind} has no --val; {', '.join(_SPLIT_FORMATS)} have.")
    if selection.leaves_out and kind not in _MASK_FORMATS:
        raise InputError(f"The format {kind} holds none of the run's masks to leave out.")
