"""An image's tags in a review: the table's, and those that were mended since."""

from ..report.results import Results
from ..store.classes import name_key
from ..store.mended_tags import Mends, mended, read_mends, values_by_key, write_mends
from ..structures import Record


def table_tags(results: Results, record: Record) -> tuple[int, ...]:
    return tuple(results.last.table_tags.get(record.id, record.tags))


def tags_now(results: Results, record: Record, mends: Mends) -> tuple[int, ...]:
    values = values_by_key(results.collection.classes)
    return mended(table_tags(results, record), mends.get(record.id, {}), values)


def set_tag(results: Results, record: Record, value: int, present: bool) -> bool:
    """Returns whether that changed anything. What agrees with the table is not kept."""
    mends, name = read_mends(results.run.path), results.collection.classes[value]
    if (value in tags_now(results, record, mends)) == present:
        return False
    mend = {n: has for n, has in mends.get(record.id, {}).items() if name_key(n) != name_key(name)}
    if (value in table_tags(results, record)) != present:
        mend[name] = present
    write_mends(results.run.path, mends | {record.id: mend})
    return True
