"""The dataset card of a build."""

import msgspec

from curation.build.manifest import Manifest
from curation.report import build_words as words
from curation.report.markdown import markdown_table, markdown_text
from sources.family import PARTITIONS


def card(manifest: Manifest) -> str:
    counts = [
        [name, *(f"{family.partitions[partition].records:,}" for partition in PARTITIONS), family.about.summary]
        for name, family in manifest.families.items()
    ]
    counts.append(["All", *(f"{file.records:,}" for file in manifest.files.values()), ""])
    credits = [
        [about.name, about.origin, about.revision or "", about.licence, about.credit]
        for about in (family.about for family in manifest.families.values())
    ]
    by_models = words.by_models(manifest)
    sections = [
        f"---\nlicense: other\ntags: [decision-models]\n{_configs(manifest)}\n---",
        "# A mix of decision records",
        f"Built by curate {manifest.curate_version}. Each line is a record in Kev's format: a state, and labelled "
        "questions about it. `manifest.json` has the recipe, the hashes and what each filter dropped.",
        markdown_table(["Family", *PARTITIONS, "About"], counts),
        "## Licences",
        "Each family keeps its own licence, and some allow only research or non-commercial use. Public families keep "
        "their authors' labels, with the questions worded by curate. Code computed the labels of generated families.",
        markdown_table(["Family", "Origin", "Revision", "Licence", "Credit"], credits),
        "## Rows that models wrote or labelled" if by_models else "",
        *map(markdown_text, by_models),
        "## Filters",
        f"A group lies in one partition. Duplicates are {manifest.dedup}.",
        *map(markdown_text, (words.how_guarded(manifest), words.why_dropped(manifest))),
        *map(markdown_text, (*words.changes(manifest), words.too_long(manifest), *words.shortfalls(manifest))),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _configs(manifest: Manifest) -> str:
    """`datasets` takes its splits from the card, and JSON is YAML. It refuses an empty one."""
    filled = (name for name, file in manifest.files.items() if file.records)
    splits = [{"split": name.partition(".")[0], "path": name} for name in filled]
    return "configs: " + msgspec.json.encode([{"config_name": "default", "data_files": splits}]).decode()
