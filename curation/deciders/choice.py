"""Which probes of a finished study to export or decide with."""

from dataclasses import dataclass
from pathlib import Path

from curation.studies.finished import FinishedStudy, open_study
from curation.studies.results import MixResult
from sources.errors import CurateError


@dataclass(frozen=True)
class SelectedProbes:
    study: FinishedStudy
    mix: MixResult
    probes: dict[int, Path]  # By seed.


def choose(run: Path | str, mix: str | None, seed: int | None) -> SelectedProbes:
    """Every seed of a mix, or one. The mix needs no name if it is the only one, or if a search chose it."""
    study = open_study(run)
    names = [each.name for each in study.result.mixes]
    if mix is None and len(names) > 1 and not study.result.search:
        raise CurateError(f"{run} holds {len(names)} mixes: {', '.join(map(repr, names))}. Name one with --mix.")
    chosen = study.mix(mix)
    probes = study.probes(chosen)
    if seed is not None and seed not in probes:
        raise CurateError(f"{chosen.name} has no seed {seed}. Its seeds are: {', '.join(map(str, probes))}.")
    return SelectedProbes(study, chosen, probes if seed is None else {seed: probes[seed]})
