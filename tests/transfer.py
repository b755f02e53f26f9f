"""One toy task in place of the nine, so that `transfer` needs no real data."""

import gzip
import hashlib
import json

from sources.record import Noul
from sources.transfer.tasks import Candidate, Task
from sources.transfer.upstream import Repository
from tests.records import prose

FILE = "rows^2.json"


def toy_transfer(monkeypatch, folder):
    """Fills `folder / "data"`, moves the cache into `folder`, and returns the upstream file's bytes."""
    body = "".join(json.dumps({"text": prose(f"toy{n}", 20), "yes": n % 3 == 0}) + "\n" for n in range(330)).encode()
    toy = Repository("owner/toy", "c0ffee", "Nobody", "MIT", "data", {FILE: hashlib.sha256(body).hexdigest()})

    def candidates(read):
        for number, row in enumerate(read(FILE)):
            yield Candidate(
                str(number), row["text"], row["yes"], row["text"], Noul(instructions="So?", label=row["yes"])
            )

    monkeypatch.setattr("sources.transfer.TASKS", [Task("toy", "Whether so", toy, candidates, {True: 1, False: 1})])
    monkeypatch.setattr("curation.build.fetch.REPOSITORIES", [toy])
    monkeypatch.setenv("CURATE_CACHE_DIR", str(folder / "cache"))
    packed = folder / "data" / toy.in_data_folder(FILE)
    packed.parent.mkdir(parents=True)
    packed.write_bytes(gzip.compress(body))
    return body
