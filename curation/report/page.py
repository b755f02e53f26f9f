"""One offline HTML page from a template that extends `page.html`. Every value is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from curation.report.text import plain
from sources.errors import CurateError
from sources.io.output import whole_file

_MARK = '<meta name="generator" content="curate">'


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    return plain(environment.get_template(template).render(**values).replace("\r\n", "\n"))


def check_replaceable(target: Path) -> None:
    """Refuse a file that is not one of our pages. Call it before a long job, too."""
    if target.exists():
        if not target.is_file():
            raise CurateError(f"{target} is a folder, a device or a pipe. Name a file to write.")
        with target.open("rb") as file:
            head = file.read(500)
        if head and _MARK.encode() not in head:
            raise CurateError(f"{target} is a file that curate did not write. Name a new file.")


def write_page(target: Path, html: str) -> None:
    with whole_file(target) as new:
        check_replaceable(target)
        new.write_text(html, "utf-8", errors="replace")
