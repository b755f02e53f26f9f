"""The `curate` command. Exit status: 0 done or clean, 1 leaks found, 2 could not do the job."""

import sys
from importlib import import_module

import typer

from curation.cli.terminal import err, plain
from sources.errors import CurateError

COMMANDS = (
    "build", "leak-check", "train-probe", "ablate", "search", "depth", "export", "decide", "inspect", "families",
    "convert", "fetch", "demo",
)  # fmt: skip

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def _curate() -> None:
    """Build, leak-check and ablate the training data of decision models."""


for _name in COMMANDS:
    app.command(_name)(import_module(f"curation.cli.{_name.replace('-', '_')}").command)


def main() -> None:
    try:
        app()
    except (CurateError, OSError) as error:
        err.print(plain(f"error: {error}"), style="red", soft_wrap=True)
        sys.exit(2)
    except Exception:
        # Python's own status for a crash is 1, which scripts would read as "leaks found".
        err.print_exception(max_frames=12)
        sys.exit(2)
