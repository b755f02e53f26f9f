"""The dataset card of a build."""

import re

from curation.build.manifest import Manifest
from curation.report.text import plain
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
    sections = [
        "---\nlicense: other\ntags: [decision-models]\n---",
        "# A mix of decision records",
        f"Built by curate {manifest.curate_version}. Each line is a record in Kev's format: a state, and labelled "
        "questions about it. `manifest.json` has the recipe, the hashes and what each filter dropped.",
        markdown_table(["Family", *PARTITIONS, "About"], counts),
        "## Licences",
        "Each family keeps its own licence, and some allow only research or non-commercial use. Public families keep "
        "their authors' labels, with the questions worded by curate. Code computed the labels of generated families.",
        markdown_table(["Family", "Origin", "Revision", "Licence", "Credit"], credits),
        "## Filters",
        f"A group lies in one partition. Duplicates are {manifest.dedup}.",
        *map(markdown_text, (manifest.how_guarded(), manifest.why_dropped(), *manifest.shortfalls())),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([markdown_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"([\\`*_\[\]<>|&#])", r"\\\1", plain(" ".join(text.split())))
