"""Where the rows are in a file that is one JSON object: in lists, by column as pandas writes them, or by id."""

from collections.abc import Callable
from typing import Any

from sources.io.header import is_usual_name

Keeps = Callable[[Any], bool]

TEXT_KEYS = frozenset(
    "state text question prompt problem input instruction query context body article passage story premise".split()  # noqa: SIM905
)
_LONGER_THAN_A_TAG, _MOST_PARTS = 40, 20


class AmbiguousShape(ValueError):
    pass


def sift(whole: dict[str, Any], keeps: Keeps) -> Any:
    """Ask `keeps` of each row in order, and return the object in the same shape with only the rows kept."""
    sifted = _sift(whole, keeps)
    if sifted is None:  # The object is the only row.
        return whole if keeps(whole) else []
    return sifted


def is_one_row(whole: dict[str, Any]) -> bool:
    """A chat, or a text with a few options, steps or questions."""
    lists = [value for value in whole.values() if isinstance(value, list)]
    if any(_holds_objects(turns) and not turns[0].keys().isdisjoint({"role", "from"}) for turns in lists):
        return any(key.lower() in ("messages", "conversation", "conversations") for key in whole)
    has_text = any(key.lower() in TEXT_KEYS and isinstance(value, str) for key, value in whole.items())
    return has_text and all(len(value) <= _MOST_PARTS for value in lists if _holds_rows(value))


def _sift(whole: dict[str, Any], keeps: Keeps) -> Any:
    values = list(whole.values())
    if not whole:
        return whole
    if _is_split(whole):
        rows = zip(whole.get("index", range(len(whole["data"]))), whole["data"], strict=True)
        kept = [keeps(_labelled(label, dict(zip(map(str, whole["columns"]), row, strict=True)))) for label, row in rows]
        return whole | {key: _only(whole[key], kept) for key in ("index", "data") if key in whole}
    if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values) and _has_columns(whole):
        labels = [each for each in values[0] if keeps(_labelled(each, {name: whole[name][each] for name in whole}))]
        return {name: {label: cells[label] for label in labels} for name, cells in whole.items()}
    if is_one_row(whole):
        return None
    is_named = any(map(is_usual_name, whole))
    all_lists = all(isinstance(value, list) for value in values)
    if all_lists and is_named and len({len(value) for value in values}) == 1 and not _holds_objects(values[0]):
        kept = [keeps(dict(zip(whole, row, strict=True))) for row in zip(*values, strict=True)]
        return {name: _only(cells, kept) for name, cells in whole.items()}
    if lists := [key for key, value in whole.items() if all_lists or _holds_rows(value)]:
        return whole | {key: [row for row in whole[key] if keeps(row)] for key in lists}
    if "state" in whole:
        return None
    if len(holders := [key for key, value in whole.items() if isinstance(value, dict)]) == 1:  # One more wrapper.
        inner = whole[holders[0]]
        is_collection = not any(map(is_usual_name, inner)) or all(isinstance(v, list | dict) for v in inner.values())
        is_collection |= not is_named and any(map(_holds_objects, inner.values()))
        if is_collection and (sifted := _sift(inner, keeps)) is not None:
            return whole | {holders[0]: sifted}
    if is_named:
        return None
    if all(isinstance(value, dict) and any(map(_holds_objects, value.values())) for value in values) and not any(
        is_usual_name(key) for value in values for key in value
    ):  # Splits within configs.
        return {key: sift(value, keeps) for key, value in whole.items()}
    return {key: value for key, value in whole.items() if keeps(_keyed_row(key, value))}


def _is_split(whole: dict[str, Any]) -> bool:
    """pandas' orient="split"."""
    columns, data = whole.get("columns"), whole.get("data")
    if not (isinstance(columns, list) and isinstance(data, list)):
        return False
    is_indexed = isinstance(index := whole.get("index", data), list) and len(index) == len(data)
    return is_indexed and all(isinstance(row, list) and len(row) == len(columns) for row in data)


def _has_columns(whole: dict[str, dict[str, Any]]) -> bool:
    """Whether the outer keys are the columns (pandas' default), and not the rows."""
    outer, inner = list(whole), list(next(iter(whole.values())))
    if any(map(_holds_objects, whole[outer[0]].values())) and not all(map(str.isdigit, inner)):
        return False
    for sign in (lambda keys: any(map(is_usual_name, keys)), lambda keys: not all(map(str.isdigit, keys))):
        if sign(outer) != sign(inner):
            return sign(outer)
    if len(outer) == len(inner) > 1:
        raise AmbiguousShape
    return len(outer) < len(inner)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(row, dict) for row in value[:1])


def _holds_rows(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(row, dict | list) or (isinstance(row, str) and len(row) > _LONGER_THAN_A_TAG) for row in value
    )


def _labelled(label: Any, row: dict[str, Any]) -> dict[str, Any]:
    """With its place in pandas' index, unless that is only a count."""
    return row if str(label).isdigit() else _keyed_row(str(label), row)


def _keyed_row(key: str, value: Any) -> dict[str, Any]:
    row = value if isinstance(value, dict) else {"text": value}
    name = (
        "id" if key.isascii() and " " not in key and "id" not in row else "key"
    )  # A key may be text in its own right.
    return {name if name not in row else f"_{name}": key} | row


def _only(values: list[Any], kept: list[bool]) -> list[Any]:
    return [value for value, keep in zip(values, kept, strict=True) if keep]
