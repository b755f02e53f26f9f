"""Downloads that are pinned by hash, and kept in the cache."""

from pathlib import Path

from sources.errors import CurateError
from sources.io.offline import PATIENCE, WAYS_OUT, cache_folder
from sources.io.retries import retrying, status_of


def download_pinned(url: str, sha256: str, name: str) -> Path:
    """The file at `url`, downloaded unless the cache holds it under the relative path `name`."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    file = cache_folder() / name
    downloader = pooch.HTTPDownloader(timeout=PATIENCE)
    try:
        return Path(retrying(lambda: pooch.retrieve(url, sha256, file.name, file.parent, downloader=downloader)))
    except ValueError:
        fault = "it does not have the pinned hash"
    except OSError as error:
        fault = f"status {status}" if (status := status_of(error)) else error.strerror or type(error).__name__
    raise CurateError(f"{url} did not download ({fault}). {WAYS_OUT}")
