"""How well `suspects.csv` finds poor masks, and tags that are made wrong on purpose.

    python benchmarks/suspects.py SETS OUT [NAME ...] --no-background dubai-aerial

The sets are those of accuracy.py. A twentieth of the images get a wrong tag, through the run's
`mended_tags.json`: in turn an extra one, a missing one, and one in place of another.
"""

import numpy as np
from scipy.stats import spearmanr
from sets import DataSet, parser_for, print_row, sets_in

from ipm_wsss.evaluation.iou import count_pixels
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.report.results import Results
from ipm_wsss.store.mended_tags import Mends, write_mends
from ipm_wsss.store.run import MASKS, SUSPECTS_FILE, Run
from ipm_wsss.structures import Collection


def results_with(data: DataSet, mends: Mends) -> Results:
    if data.out.exists():
        write_mends(data.out, mends)
    data.run(Choices(), until=MASKS)
    return Results(Run(data.out), (data.out / SUSPECTS_FILE).read_text("utf-8"))


def correlations(data: DataSet, results: Results) -> list[float]:
    """Of confidence with true IoU, of size with that, and the first among masks of like size."""
    rows, classes = [], len(results.collection.classes)
    for record in (r for r in results.ranked if r.tags and r.id in data.true_masks):
        mask, tags = results.run.mask(record.id), list(record.tags)
        counts = count_pixels(mask, data.true_masks[record.id], classes, not data.no_background)
        hits, true, found = counts[:3, tags]
        iou = np.mean(hits / (true + found - hits).clip(1))
        rows.append((iou, results.suspicion(record).confidence, found.mean() / mask.size))
    table = np.array(sorted(rows, key=lambda row: row[2]))
    within = [spearmanr(part[:, 0], part[:, 1])[0] for part in np.array_split(table, 4)]
    return [*spearmanr(table)[0][0, 1:], np.mean(within)]


def planted(collection: Collection) -> Mends:
    generator, mends = np.random.default_rng(0), Mends()
    names = collection.classes
    fit = [record for record in collection.training if 0 < len(record.tags) < len(names) - 1]
    for turn, index in enumerate(generator.permutation(len(fit))[: len(collection.training) // 20]):
        record = fit[index]
        absent = np.setdiff1d(range(1, len(names)), record.tags)
        extra = {names[generator.choice(absent)]: True}
        missing = {names[generator.choice(record.tags)]: False}
        mends[record.id] = (extra, missing, extra | missing)[turn % 3]
    return mends


if __name__ == "__main__":
    args = parser_for(__doc__).parse_args()
    headings = (
        "Confidence",
        "Size",
        "Confidence at like sizes",
        "Wrong tags",
        "In the first tenth",
    )
    print_row("Set", *headings, heading=True)
    for data in sets_in(args):
        clean = results_with(data, {})
        figures = [f"{each:.2f}" for each in correlations(data, clean)]
        mends = planted(clean.collection)
        ranked = results_with(data, mends).ranked
        found = sum(record.id in mends for record in ranked[: len(ranked) // 10])
        print_row(f"`{data.folder.name}`", *figures, str(len(mends)), str(found))
