"""Write gallery.md from the generated families: `python docs/make_gallery.py`."""

from difflib import SequenceMatcher
from pathlib import Path

from generators.registry import families
from generators.samples import readable, sample
from generators.toolkit import Generator
from sources.record import Record

SHOWN = 3
LONG = 3000  # Characters. A family of documents this long gets one sample, folded away.


def varied(family: Generator) -> list[list[Record]]:
    """Early groups of train, no two with the same domain, layout, level or first question."""
    chosen: list[list[Record]] = []
    seen: set[tuple[str, object]] = set()
    for group in sample(family, 300):
        traits = {(key, group[0].meta[key]) for key in ("domain", "layout", "level")}
        traits.add(("question", next(iter(group[0].questions))))
        if not traits & seen:
            chosen.append(group)
            seen |= traits
    return chosen[:SHOWN]


def changes(one: str, twin: str) -> list[str]:
    """The lines, or sentences, in which twins differ."""
    first, second = (text.replace(". ", ".\n").splitlines() for text in (one, twin))
    lines = []
    for kind, start, end, twin_start, twin_end in SequenceMatcher(None, first, second, autojunk=False).get_opcodes():
        if kind != "equal":
            lines += [f"- {line.strip()}" for line in first[start:end]]
            lines += [f"+ {line.strip()}" for line in second[twin_start:twin_end]]
    return lines


def example(group: list[Record]) -> list[str]:
    record, twin = group[:2]
    caption = "{domain}, {layout}, level {level}, `{structure}`".format_map(record.meta)
    answers = ", ".join(f"`{question.answer}`" for question in twin.questions.values())
    differences = changes(*(readable(each).partition("\n\nQuestion (")[0] for each in group[:2]))
    body = ["````text", readable(record), "````", "", f"Its twin has the answer {answers}:", ""]
    body += ["```diff", *differences, "```"]
    if len(readable(record)) > LONG:
        return [f"<details><summary>{caption.replace('`', '')}</summary>", "", *body, "", "</details>", ""]
    return [f"**{caption}**", "", *body, ""]


def section(family: Generator) -> list[str]:
    lines = [f"## {family.name}", "", f"{family.summary}.", "", "| | In train | Held out |", "|---|---|---|"]
    for axis, trained in family.trained.items():
        cells = (", ".join(f"`{name}`" for name in names) for names in (trained, family.held_out[axis]))
        lines.append(f"| {axis.capitalize()}s | {' | '.join(cells)} |")
    groups = varied(family)
    groups = groups[:1] if len(readable(groups[0][0])) > LONG else groups
    return [*lines, "", *(line for group in groups for line in example(group))]


def main() -> None:
    generated = [family for family in families().values() if isinstance(family, Generator)]
    lines = [
        "# Gallery",
        "",
        "Train records of each generated family at seed 0, with `[x]` at the right option.",
        "`python docs/make_gallery.py` writes this page, and `curate families NAME --samples N` shows more.",
        "[Families](families.md) explains them.",
        "",
        " · ".join(f"[{family.name}](#{family.name})" for family in generated),
        "",
        *(line for family in generated for line in section(family)),
    ]
    Path(__file__).with_name("gallery.md").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
