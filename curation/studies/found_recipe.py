"""From the weights that a search found to a recipe that `curate build --recipe` takes."""

import re
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from curation.build.recipe import Recipe
from curation.studies.inputs import StudyMix, questions_by_family
from sources.formats.kev import write_records
from sources.own import Own

RECIPE = "recipe.toml"


def write_recipe(mix: StudyMix, weights: dict[str, float], folder: Path, final: Path) -> Path:
    """Write into `folder`, which is about to become `final`, and return the recipe's path there.

    The recipe has as many questions as the mix, or fewer where a user's own family could not fill its share.
    """
    questions, records = questions_by_family(mix.train), Counter(record.family for record in mix.train)
    weights = {family: weight for family, weight in weights.items() if weight}
    recipe = mix.manifest.recipe if mix.manifest and not mix.edited else Recipe({})
    names, own = {family: family for family in weights}, dict(recipe.own)
    # A recipe cannot pick one family out of a file, so such a family gets files of its own.
    for number, family in enumerate(sorted(weights.keys() - recipe.families.keys() - own.keys()), 1):
        name = names[family] = f"own{number}_{re.sub('[^a-z0-9]+', '_', family.lower())[:40]}"
        (folder / name).mkdir()
        for partition, rows in mix.partitions.items():
            if picked := [record for record in rows if record.family == family]:
                write_records(folder / name / f"{partition}.jsonl", picked)
        own[name] = Own(path=str((final / name).resolve()))

    total = min([sum(questions.values()), *(questions[f] / weight for f, weight in weights.items() if names[f] in own)])
    counts = {names[f]: round(weight * total * records[f] / questions[f]) for f, weight in weights.items()}
    found = replace(recipe, own=own).with_counts(counts)
    (folder / RECIPE).write_text(found.to_toml(), "utf-8")
    return final / RECIPE
