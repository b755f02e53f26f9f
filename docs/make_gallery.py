"""Write gallery.md from the generated families: `python docs/make_gallery.py`."""

from difflib import SequenceMatcher
from pathlib import Path
from textwrap import fill

from generators.registry import families
from generators.samples import readable, sample
from generators.toolkit.levels import Levelled
from sources.record import Record

WIDTH = 110
LONGEST = 2500  # Characters. A document is cut here.


def changes(one: str, twin: str) -> list[str]:
    """The lines, or sentences, in which twins differ."""
    first, second = (text.replace(". ", ".\n").splitlines() for text in (one, twin))
    lines = []
    for kind, start, end, twin_start, twin_end in SequenceMatcher(None, first, second, autojunk=False).get_opcodes():
        if kind != "equal":
            lines += [f"- {line.strip()}" for line in first[start:end]]
            lines += [f"+ {line.strip()}" for line in second[twin_start:twin_end]]
    return lines


def state_and_questions(record: Record) -> tuple[str, str]:
    state, mark, rest = readable(record).partition("\n\nQuestion (")
    return state, mark.lstrip() + rest


def passage(record: Record, adds: str) -> list[str]:
    state, questions = state_and_questions(record)
    return [f"**Level {record.meta['level']}.** {adds}.", "", "````text", *wrapped(state), questions, "````", ""]


def wrapped(state: str) -> list[str]:
    return [fill(line, WIDTH, break_on_hyphens=False) for line in state.splitlines()]


def document(group: list[Record], adds: str) -> list[str]:
    (state, questions), (twin_state, _) = map(state_and_questions, group[:2])
    shown = state if len(state) <= LONGEST else state[:LONGEST].rpartition("\n")[0] + "\n[...]"
    answers = ", ".join(f"`{question.answer}`" for question in group[1].questions.values())
    return [
        f"<details><summary><b>Level {group[0].meta['level']}.</b> {adds}.</summary>", "",
        "````text", *wrapped(shown), "", questions, "````", "",
        f"Its twin has the answer {answers}:", "", "```diff", *changes(state, twin_state), "```", "",
        "</details>", "",
    ]  # fmt: skip


def section(family: Levelled) -> list[str]:
    lines = [f"## {family.about.name}", "", f"{family.about.summary}.", ""]
    for number, level in family.levels.items():
        (group,) = sample(family, 1, level=number)
        if group[0].meta["layout"] != "plain":
            return lines + document(group, level.adds)
        lines += passage(group[0], level.adds)
    return lines


def main() -> None:
    generated = [family for family in families().values() if isinstance(family, Levelled)]
    lines = [
        "# Gallery",
        "",
        "The first train record of each short level of each generated family, with `[x]` at the right option.",
        "A family that goes on to whole documents shows its first, folded away.",
        "`python docs/make_gallery.py` writes this page, and `curate families NAME --level N --samples 5` shows more.",
        "[Families](families.md) explains them.",
        "",
        " · ".join(f"[{family.about.name}](#{family.about.name})" for family in generated),
        "",
        *(line for family in generated for line in section(family)),
    ]
    Path(__file__).with_name("gallery.md").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
