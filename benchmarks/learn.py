"""How long the review's Learn takes, from the click until the report is written.

    python benchmarks/learn.py SETS OUT [NAME ...] --no-background dubai-aerial

The sets are those of accuracy.py that have a `tags.csv`. The run is not given their true masks, as
a user has none. Ten of those are the corrections, and then one tag is taken away as well.
"""

import shutil
import time
from pathlib import Path

from process import in_own_process
from sets import DataSet, parser_for, print_row, sets_in

from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.run import run
from ipm_wsss.review.learning import Learning
from ipm_wsss.store.marks import marks_file
from ipm_wsss.store.masks import read_mask, write_mask
from ipm_wsss.store.mended_tags import write_mends
from ipm_wsss.store.run import CORRECTIONS, MASKS, Run
from ipm_wsss.structures import IGNORE

_EDITING_SECONDS = 15  # in which the learner loads its libraries


def first_run(data: DataSet) -> None:
    shutil.rmtree(data.out / CORRECTIONS, ignore_errors=True)
    choices = Choices(tags=data.folder / "tags.csv", truth="", no_background=data.no_background)
    run(data.folder / "images", data.out, choices, until=MASKS, keep_cache=True)


def seconds_to_learn(out: Path) -> str:
    learning = Learning(out)
    learning.get_ready()
    time.sleep(_EDITING_SECONDS)
    started = time.perf_counter()
    learning.start()
    while (status := learning.status())["state"] == "running":
        time.sleep(0.1)
    assert status["state"] == "done", status
    return f"{time.perf_counter() - started:.0f}"


if __name__ == "__main__":
    args = parser_for(__doc__).parse_args()
    print_row("Set", "Images", "Tagged", "After ten masks", "After a tag", heading=True)
    for data in sets_in(args):
        in_own_process(first_run, data)
        collection = Run(data.out).collection
        tagged = [record for record in collection.training if record.tags]
        for record in tagged[:: len(tagged) // 10][:10]:
            mask = read_mask(data.true_masks[record.id])
            mask[(mask == 0) & data.no_background] = IGNORE
            write_mask(marks_file(data.out, record.id), mask)
        times = [seconds_to_learn(data.out)]
        write_mends(data.out, {tagged[1].id: {collection.classes[tagged[1].tags[0]]: False}})
        times.append(seconds_to_learn(data.out))
        write_mends(data.out, {})
        print_row(f"`{data.folder.name}`", str(len(collection.training)), str(len(tagged)), *times)
