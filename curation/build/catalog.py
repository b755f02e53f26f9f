"""The families that a build can name."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from generators.registry import families as generated_families
from sources.errors import CurateError
from sources.family import Family
from sources.io.offline import data_folder
from sources.public import DATASETS
from sources.public.family import PublicFamily

_ALIASES = {
    "legacypolicy": "policy", "compositional": "rules", "rule": "rules", "policies": "policy", "dbpedia": "dbpedia14",
    "banking": "banking77", "multinli": "mnli", "sst": "sst5", "yelpreviewfull": "yelp", "yelpfull": "yelp",
    "amazonreviews": "amazon", "amazonreviewsmultien": "amazon", "trec6": "trec",
}  # fmt: skip


def catalog(data_dir: Path | None = None) -> dict[str, Family]:
    """The public and generated families by name. Nothing is read until one is drawn from."""
    folder = data_folder(data_dir)
    return {name: PublicFamily(dataset, folder) for name, dataset in DATASETS.items()} | generated_families()


def canonical_name(name: str, own: Iterable[str] = ()) -> str:
    """A family's name, from any usual spelling of it."""
    known = {_squeezed(known): known for known in (*DATASETS, *generated_families(), *own)}
    squeezed = _squeezed(name)
    if found := known.get(squeezed) or _ALIASES.get(squeezed):
        return found
    hint = "".join(f" Did you mean {known[close]}?" for close in get_close_matches(squeezed, known, n=1))
    raise CurateError(f"There is no family {name!r}.{hint} The families are: {', '.join(known.values())}.")


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
