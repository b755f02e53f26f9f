"""The flags that say how to read a table, declared once for every command."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from sources.formats.table import Table


def _flag(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _table(
    text_column: Annotated[list[str] | None, _flag("NAME", "A table's text. Repeatable. Default: text.")] = None,
    label_column: Annotated[str, _flag("NAME", "A table's labels.")] = "label",
    group_column: Annotated[str | None, _flag("NAME", "Rows that share this column's value stay together.")] = None,
    question: Annotated[str | None, _flag("TEXT", "The question that a table's labels answer.")] = None,
) -> "Table":
    from sources.formats.table import Table

    return Table(text=text_column or "text", label=label_column, group=group_column, question=question)


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the flags in place of the command's parameter `table`, which gets the `Table` that they describe."""
    flags = inspect.signature(_table).parameters

    @functools.wraps(command)
    def run(**options: Any) -> None:
        table = _table(**{name: options.pop(name) for name in flags})
        command(**options, table=table)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "table"]
    shown = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *flags.values())]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in shown}
    return run
