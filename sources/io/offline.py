"""What stands in for the network: the cache, and a data folder that `curate fetch` fills."""

import os
from pathlib import Path

from sources.errors import CurateError

PATIENCE = 5  # Seconds of silence after which a download has failed.
WAYS_OUT = "With no network, run `curate fetch` elsewhere, and name its folder with --data-dir or CURATE_DATA_DIR."


def cache_folder() -> Path:
    if named := os.environ.get("CURATE_CACHE_DIR"):
        return Path(named)
    import pooch

    return pooch.os_cache("curate")


def data_folder(data_dir: Path | str | None) -> Path | None:
    """The folder given, else $CURATE_DATA_DIR, else None."""
    named = data_dir or os.environ.get("CURATE_DATA_DIR")
    if named and not Path(named).is_dir():
        raise CurateError(f"The data folder {named} does not exist. Fill one with `curate fetch --data-dir {named}`.")
    return Path(named) if named else None
