"""The `curate` command. Exit status: 0 done or clean, 1 leaks found, 2 could not do the job, 130 interrupted."""

import atexit
import errno
import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any, NoReturn

from curation.shadowing import shadowed

if TYPE_CHECKING:
    import typer

COMMANDS = {
    "Make data": ("build", "families", "label", "write", "convert", "fetch"),
    "Check and clean it": ("leak-check", "inspect", "dedup", "review", "select"),
    "Measure what helps": ("train-probe", "ablate", "search", "depth"),
    "Use the model": ("export", "decide", "serve"),
    "See it all": ("demo",),
}
FAILED, INTERRUPTED = 2, 130
_GRACE = 2  # Seconds to tidy up in after Ctrl-C.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_interrupted = threading.Event()


def main() -> NoReturn:
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # Before any library's own tidying, so that it runs after.
    statuses.append(run())
    sys.exit(statuses[0])


def _leave(statuses: list[int]) -> None:
    """Skip Python's teardown of its modules, which takes a second once torch is loaded."""
    if statuses:
        with suppress(OSError):  # Python's own exit then reports it.
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(statuses[0])


def run() -> int:
    """Do what the command line asks, and return the exit status."""
    gc.set_threshold(50_000)  # Records hold no cycles, and the default spends a fifth of an audit looking for some.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        status = _run()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except ImportError as error:  # Before there is a terminal to print with.
        if not (message := shadowed(error)):
            raise
        print(f"error: {message}", file=sys.stderr)
        status = FAILED
    except (OSError, SystemExit):  # The output is a closed pipe or a full disk.
        status = FAILED
        for stream in (sys.stdout, sys.stderr):  # Or Python would try them again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if _interrupted.is_set():
        _end()  # Python's own exit takes seconds once torch is loaded.
    return status


def _run() -> int:
    import typer

    from curation.cli.terminal import err, plain

    try:
        try:
            _app()()
        except SystemExit as stop:
            # Typer and Rich end with 1 on a closed pipe, which scripts would read as "leaks found".
            if stop.code == 1 and not isinstance(stop.__context__, typer.Exit):
                raise
            sys.stdout.flush()
            return int(stop.code or 0)
    except Exception as error:
        if _interrupted.is_set():  # Libraries turn Ctrl-C into errors of their own.
            return INTERRUPTED
        if message := _explained(error):
            err.print(plain(f"error: {message}"), style="red", soft_wrap=True)
        else:
            err.print_exception(max_frames=12)
        sys.stdout.flush()
    return FAILED


def _app() -> "typer.Typer":
    import typer

    class Grouped(typer.core.TyperGroup):
        def format_commands(self, ctx: Any, formatter: Any) -> None:
            widest = max(map(len, self.commands))
            for title, names in COMMANDS.items():
                with formatter.section(title):
                    formatter.write_dl([(name.ljust(widest), self.commands[name].short_help) for name in names])

    app = typer.Typer(
        cls=Grouped,
        help="Build, leak-check and ablate the training data of decision models.",
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None,
    )  # fmt: skip
    for name in chain(*COMMANDS.values()):
        command = import_module(f"curation.cli.{name.replace('-', '_')}").command
        app.command(name, short_help=(command.__doc__ or "").partition("\n")[0])(command)
    return app


def _explained(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is curate's own."""
    from sources.errors import CurateError

    for code in _NO_ROOM:
        # Libraries written in Rust give the system's error only as words in one of their own.
        if getattr(error, "errno", None) == code or f"(os error {code})" in str(error):
            return f"{os.strerror(code)}. Earlier output is untouched. Make room, and run the command again."
    match error:
        case BrokenPipeError():
            raise error
        case OSError(filename=str(name)):
            return f"{name}: {error.strerror}."
        case CurateError() | OSError():
            return str(error)
        case ImportError():
            return shadowed(error)
        case MemoryError():
            return "Out of memory. Use fewer rows or a smaller model."
        case UnicodeEncodeError(reason="surrogates not allowed"):
            return f"{error.object[:200]!a} is not UTF-8. Rename the file, or retype the argument."
    return None


def _interrupt(*_: object) -> NoReturn:
    """Unwind if that is quick, and else just end: a library may swallow the exception, and output survives a kill."""
    _interrupted.set()
    sys.unraisablehook = lambda _: None
    timer = threading.Timer(_GRACE, _end)
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt


def _end() -> NoReturn:
    if os.isatty(2):
        os.write(2, b"\x1b[?25h")  # The progress bars hide the cursor.
    os._exit(INTERRUPTED)
