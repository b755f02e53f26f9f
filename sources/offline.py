"""The folder that stands in for the network, which `curate fetch` fills."""

import os
from pathlib import Path

from sources.errors import CurateError


def data_folder(data_dir: Path | str | None) -> Path | None:
    """The folder given, else $CURATE_DATA_DIR, else None."""
    named = data_dir or os.environ.get("CURATE_DATA_DIR")
    if named and not Path(named).is_dir():
        raise CurateError(f"The data folder {named} does not exist. Fill one with `curate fetch --data-dir {named}`.")
    return Path(named) if named else None
