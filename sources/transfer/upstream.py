"""The authors' files, from a data folder if there is one, else from the cache or GitHub."""

import gzip
import hashlib
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sources.errors import CurateError
from sources.io.pinned import download_pinned

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Repository:
    name: str
    commit: str
    credit: str
    licence: str
    folder: str
    files: dict[str, str]  # The sha256 of each, by its path in the folder.

    def in_data_folder(self, file: str) -> Path:
        return Path("transfer", "upstream", self.name, self.folder, f"{file}.gz")

    def download(self, file: str) -> Path:
        path = f"{self.name}/{self.commit}/{self.folder}/{file}"
        return download_pinned(f"{GITHUB}/{quote(path)}", self.files[file], f"transfer/upstream/{path}")

    def read(self, file: str, data_dir: Path | None) -> bytes:
        if data_dir is None:
            return self.download(file).read_bytes()
        packed = data_dir / self.in_data_folder(file)
        if not packed.is_file():
            raise CurateError(f"{packed} is missing. Fill the folder with `curate fetch --data-dir {data_dir}`.")
        try:
            content = gzip.decompress(packed.read_bytes())
        except (gzip.BadGzipFile, EOFError, zlib.error):
            content = b""
        if hashlib.sha256(content).hexdigest() != self.files[file]:
            raise CurateError(f"{packed} is not the pinned file. Delete it, and run `curate fetch` again.")
        return content
