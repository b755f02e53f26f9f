"""The files of a dataset on the Hugging Face Hub: all of them, or those of a path, a config or a split."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from sources.errors import CurateError, first_line
from sources.io.offline import PATIENCE
from sources.io.retries import retrying, status_of

_SPEC = re.compile(
    r"hf://(?:datasets/)?(?P<repo>[\w.-]+/[\w.-]+)(?:@(?P<revision>refs/convert/parquet|[^/:]+))?"
    r"(?:/(?P<path>[^:]*))?(?P<parts>(?::[^:]+){0,2})"
)
_SHARD = re.compile(r"[-_]\d+(-of-\d+.*)?$")
_TRAIN = {"train", "training"}
_HELD_OUT = {"test", "testing", "validation", "valid", "val", "dev", "eval", "evaluation"}


def download(spec: str, data_among: Callable[[list[str]], list[str]], held_out: bool) -> tuple[list[Path], str | None]:
    """The files that `spec` names, and a caveat if `held_out` had its train split left out."""
    from huggingface_hub import HfApi, hf_hub_download

    if not (named := _SPEC.fullmatch(spec)):
        raise CurateError(f"{spec} is not of the form hf://owner/name[@revision][/path][:config][:split].")
    repo = named["repo"]
    with hub_errors(spec, "Check the name, or copy the files here and name their folder."):
        # The listing has its own short timeout, so a Hub that cannot be reached fails here and at once.
        listing = retrying(partial(HfApi().dataset_info, repo, revision=named["revision"], timeout=PATIENCE))
        places = _places(sorted(file.rfilename for file in listing.siblings or []), listing.card_data)
        names = data_among(_named(spec, places, (named["path"] or "").strip("/"), named["parts"].split(":")[1:]))
        if not names:
            raise CurateError(f"{spec} holds no data file. Check the path, or try @refs/convert/parquet.")
        train = {name for name in names if _is_train(places[name])}
        caveat = None
        if held_out and 0 < len(train) < len(names):
            names, caveat = [name for name in names if name not in train], "only the splits other than train"
        fetch = partial(hf_hub_download, repo, repo_type="dataset", revision=listing.sha)
        return [Path(str(retrying(partial(fetch, name)))) for name in names], caveat


@contextmanager
def hub_errors(name: str, advice: str) -> Iterator[None]:
    """Turn the Hub client's failures into one message, and keep its progress bars out of ours."""
    from huggingface_hub import errors, utils

    were_hidden = utils.are_progress_bars_disabled()
    if not were_hidden:
        utils.disable_progress_bars()
    try:
        yield
    except CurateError:
        raise
    except Exception as error:  # The client raises its own errors, its HTTP library's and OSError.
        log_in = "log in with `hf auth login` or set HF_TOKEN"
        if isinstance(error, errors.GatedRepoError) or "gated" in str(error).partition("\n")[0]:
            advice = f"It is gated: accept its terms on its Hub page, and {log_in}."
        elif status_of(error) in (401, 403):
            advice = f"Check the name. If it is private or gated, {log_in}."
        raise CurateError(f"Could not download {name} ({first_line(error)}). {advice}") from None
    finally:
        if not were_hidden:
            utils.enable_progress_bars()


def _places(names: list[str], card: Any) -> dict[str, set[str]]:
    """For each file, its configs and splits: as the card lists them, or else as its folders and name suggest."""
    places: dict[str, set[str]] = {name: set() for name in names}
    for config, split, pattern in _listed(card):
        for name in names:
            if fnmatchcase(name, pattern) or fnmatchcase(name, pattern.replace("**/", "")):
                places[name] |= {config, split} if split else {config, *_suggested(name)}
    return {name: found or _suggested(name) for name, found in places.items()}


def _listed(card: Any) -> Iterator[tuple[str, str | None, str]]:
    for config in (card.get("configs") if card else None) or []:
        folder, entries = config.get("data_dir"), config.get("data_files") or "**"
        for entry in entries if isinstance(entries, list) else [entries]:
            split, paths = (entry.get("split"), entry.get("path", [])) if isinstance(entry, dict) else (None, entry)
            for path in [paths] if isinstance(paths, str) else paths:
                yield str(config.get("config_name", "default")), split, str(PurePosixPath(folder or "", path))


def _suggested(name: str) -> set[str]:
    *folders, file = name.split("/")
    stem = _SHARD.sub("", file.partition(".")[0])
    return {*folders, stem, *(_words({file}) & (_TRAIN | _HELD_OUT))}


def _words(places: set[str]) -> set[str]:
    return {word for place in places for word in re.findall("[a-z]+", place.lower())}


def _is_train(places: set[str]) -> bool:
    """A split's exact name counts for more than a word in a longer one, such as `auxiliary_train`."""
    for names in (places, _words(places)):
        if names & (_TRAIN | _HELD_OUT):
            return not names & _HELD_OUT
    return False


def _named(spec: str, places: dict[str, set[str]], path: str, parts: list[str]) -> list[str]:
    names = [name for name in places if PurePosixPath(name).is_relative_to(path) or fnmatchcase(name, path)]
    if not names:  # As in hf://owner/name/config/split.
        names, parts = list(places), [*path.split("/"), *parts]
    for part in filter(None, parts):
        if not (inside := [name for name in names if part in places[name]]):
            there = sorted({place for name in names for place in places[name]} - {"", "README"})
            raise CurateError(f"{spec} has no path, config or split {part!r}. It has: {', '.join(there)[:300]}.")
        names = inside
    return names
