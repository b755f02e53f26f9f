"""The flags that say how to read a table, declared once for every command."""

from typing import TYPE_CHECKING, Annotated

from curation.cli.flag_groups import flag_group
from curation.cli.options import flag
from sources.errors import CurateError

if TYPE_CHECKING:
    from sources.formats.table import Table

Several = list[str] | None


Columns = Annotated[str | None, flag("A,B", "Names for the columns of a table that has no header.")]
IdColumn = Annotated[str | None, flag("NAME", "The rows' ids, shown in findings. Default: a column named like id.")]


def commas(names: str | None) -> list[str]:
    return [name.strip() for name in names.split(",")] if names else []


def _table(
    text_column: Annotated[Several, flag("NAME", "A table's text. Repeatable. Default: text.")] = None,
    label_column: Annotated[str, flag("NAME", "A table's labels.")] = "label",
    id_column: IdColumn = None,
    group_column: Annotated[str | None, flag("NAME", "Rows that share this column's value stay together.")] = None,
    columns: Columns = None,
    question: Annotated[str | None, flag("TEXT", "What the labels answer. {name} quotes the row's cell.")] = None,
    question_column: Annotated[str | None, flag("NAME", "A column with each row's own question.")] = None,
    choices_column: Annotated[
        Several, flag("NAME", "Each row's own options: a column of lists, or one column each. Repeatable, or none.")
    ] = None,
    options: Annotated[str | None, flag("A,B", "All the classes. Default: the labels that the rows have.")] = None,
    scale: Annotated[str | None, flag("A,B", "The labels from lowest to highest, if they are ordered.")] = None,
    map_label: Annotated[Several, flag("OLD=NEW", "Read one label as another. Repeatable.")] = None,
    drop_label: Annotated[Several, flag("LABEL", "Leave out the rows with this label. Repeatable.")] = None,
    keep_label: Annotated[Several, flag("LABEL", "A true class, though it looks like a slip. Repeatable.")] = None,
) -> "Table":
    from sources.formats.table import Table

    if unpaired := [pair for pair in map_label or () if "=" not in pair]:
        raise CurateError(f"--map-label takes OLD=NEW, and {unpaired[0]!r} has no =.")
    return Table(
        text=text_column or "text", label=label_column, id=id_column, group=group_column, columns=commas(columns),
        question=question, question_column=question_column,
        choices=[] if choices_column == ["none"] else choices_column or None,
        options=dict.fromkeys(commas(options), ""), levels=commas(scale) or None,
        map=dict(pair.split("=", 1) for pair in map_label or ()), drop=drop_label or [], keep=keep_label or [],
    )  # fmt: skip


# The command gets the `Table` that the flags describe, as its parameter `table`.
with_table_options = flag_group("table", _table)
