"""From the labels that a table holds to its classes, and to the one question that all its rows share."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import combinations
from typing import NamedTuple

import msgspec

from sources.errors import CurateError
from sources.formats.table import Table, label_key
from sources.record import MAX_LEVELS, MAX_OPTIONS, Choice, Noul, Question, Score

TRUTHS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
_PLACEHOLDER = re.compile(
    r"[?_*–—-]+|\.+|n[/.]a|na|nan|<na>|\\n|null|nil|tb[acd]|to ?do|unlabell?ed|no label|\(?blank\)?|undefined"
    r"|#(n/a|ref!|value!|name\?|div/0!)|-1|-99+|-100"
)
_JOINT = re.compile(r"(?<=[^\W\d_])[-_ ]+(?=[^\W\d_])")
_WORD = re.compile(r"[^\W\d_]+")
# A spelling is taken for a slip only if the other is this many times as common.
_PLURAL_RATIO, _TYPO_RATIO = 5, 10
_SHORTEST_STEM, _SHORTEST_TYPO = 4, 5


class Asked(NamedTuple):
    """What a row's label makes of it."""

    question: Question
    label: str | None = None  # As the user spells it.
    fault: str | None = None  # Why the question has no label.
    note: str | None = None  # How the label was changed.


def missing_label(label: str) -> str:
    return f"placeholder label {label!r}" if label else "no label"


def is_placeholder(label: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(label_key(label)))


def ask_classes(
    counts: Counter[str], places: dict[str, str], table: Table, labelled: bool, file: str
) -> dict[str, Asked]:
    """For each label in `counts`, and for none (""), its question. `places` has the first row of each."""
    declared = list(table.levels or (table.options if not labelled or not all(table.options.values()) else ()))
    kept = {label_key(label) for label in (*table.keep, *declared, *table.options, *table.map.values())}
    keys = {label_key(label) for label in counts if label} | set(map(label_key, declared))
    is_closed = bool(table.levels) or not all(table.options.values())
    placeholders = set()
    for label in counts:
        if label and label_key(label) not in kept and is_placeholder(label):
            if not is_closed and _may_be_a_class(label, keys, counts):
                raise CurateError(
                    f"{places[label]}: the label {label!r} (in {counts[label]:,} rows) may be a class or may mark rows "
                    f"that have none. Say which, with --keep-label={label} or --drop-label={label}."
                )
            placeholders.add(label)
    real = Counter({label: count for label, count in counts.items() if label and label not in placeholders})
    classes = _classes(real, declared, kept, table.keep, places)
    if is_closed and (strays := [label for label in real if classes[label] not in declared]):
        what = "levels" if table.levels else "options"
        raise CurateError(
            f"{places[strays[0]]}: the label {strays[0][:80]!r} is not one of the {what}. "
            "Add it, or use --map-label or --drop-label."
        )
    ask = _question(set(classes.values()), table, file)
    asked = {label: Asked(ask(None), fault=missing_label(label)) for label in ("", *placeholders)}
    for label, name in classes.items():
        note = f"{label!r} read as {name!r}" if label_key(label) != label_key(name) else None
        asked[label] = Asked(ask(name), name, note=note)
    return asked


def _may_be_a_class(label: str, keys: set[str], spellings: Collection[str]) -> bool:
    key = label_key(label)
    others = {other for other in keys if not _PLACEHOLDER.fullmatch(other)}
    if key == "na":  # North America, among other codes.
        codes = [each for each in spellings if label_key(each) in others]
        return others.isdisjoint(TRUTHS) and all(each.isupper() and len(each) <= 5 for each in codes) and bool(codes)
    if key == "-1":  # The low end of a scale, or how the Hub hides a test label.
        is_negative = any(re.fullmatch(r"-[\d.]+", other) for other in others)
        return is_negative or (bool(others) and others <= {"0", "1", "+1"})
    return bool(others) and not any(character.isalnum() for each in (key, *others) for character in each)


def _classes(
    counts: Counter[str], declared: list[str], kept: set[str], apart: list[str], places: dict[str, str]
) -> dict[str, str]:
    """Each spelling's class, which is named as declared or else by its commonest spelling."""

    def joined(label: str) -> str:
        return _JOINT.sub("", label_key(label))

    crowded = Counter(map(joined, (*kept, *apart)))
    key_of = {label: joined(label) for label in (*counts, *declared)}
    key_of |= {label: label_key(label) for label, key in key_of.items() if crowded[key] > 1}  # Kept apart on purpose.
    names = {key_of[label]: label for label in (*sorted(counts, key=lambda each: (counts[each], each)), *declared)}
    sizes = Counter[str]()
    for label, count in counts.items():
        sizes[key_of[label]] += count
    if len(names) <= 2 * MAX_OPTIONS:
        for rare, common, is_plain in _near_twins(names, sizes, kept):
            if not is_plain:
                slip, meant = names[rare], names[common]
                raise CurateError(
                    f"{places[slip]}: the label {slip!r} (in {sizes[rare]:,} rows) is nearly {meant!r} (in "
                    f"{sizes[common]:,}). Join them with --map-label '{slip}={meant}', keep both with "
                    f"--keep-label '{slip}', or leave its rows out with --drop-label '{slip}'."
                )
            names[rare] = names[common]
    return {label: names[key] for label, key in key_of.items()}


def _near_twins(names: dict[str, str], sizes: Counter[str], kept: set[str]) -> Iterator[tuple[str, str, bool]]:
    """Pairs that may be one class: the rarer, the commoner, and whether it is plain that they are."""
    is_kept = {key: label_key(name) in kept for key, name in names.items()}
    spelled = {key: label_key(name) for key, name in names.items()}
    for rare, common in combinations(sorted(names, key=lambda key: (is_kept[key], sizes[key], key)), 2):
        if is_kept[rare] or abs(len(rare) - len(common)) > 2:
            continue
        short, long = sorted((rare, common), key=len)
        if len(short) >= _SHORTEST_STEM and long in (f"{short}s", f"{short}es", f"{short.removesuffix('y')}ies"):
            if sizes[rare] * _PLURAL_RATIO <= sizes[common]:
                yield rare, common, True
            elif not is_kept[common]:
                yield rare, common, False
        elif sizes[rare] * _TYPO_RATIO <= sizes[common] and _is_typo(spelled[rare], spelled[common]):
            yield rare, common, False


def _is_typo(one: str, other: str) -> bool:
    """One long word differs by a letter that was added, lost, changed or swapped with the next."""
    words = [_WORD.findall(each) for each in (one, other)]
    if _WORD.sub("", one) != _WORD.sub("", other) or len(words[0]) != len(words[1]):
        return False
    differing = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1 or max(map(len, differing[0])) < _SHORTEST_TYPO:
        return False
    a, b = differing[0]
    at = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[at:], b[at:]
    return at > 0 and (a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:])


def _question(classes: set[str], table: Table, file: str) -> Callable[[str | None], Question]:
    column = table.label.casefold()
    described = {label_key(label): text for label, text in table.options.items() if text}
    if table.levels:
        levels = [label_key(level) for level in table.levels]
        if len(set(levels)) < len(levels) or not 2 <= len(levels) <= MAX_LEVELS:
            raise CurateError(f"{file}: `levels` takes 2 to {MAX_LEVELS} different labels, from lowest to highest.")
        if strays := described.keys() - set(levels):
            raise CurateError(f"{file}: the option {min(strays)!r} is described, but is not one of the levels.")
        criteria = [described.get(label_key(level), level) for level in table.levels]
        score = Score(instructions=table.question or f"Which level of {column} fits?", criteria=criteria)
        return lambda name: msgspec.structs.replace(score, label=levels.index(label_key(name))) if name else score

    names = {label_key(name): name for name in classes}
    truths = {TRUTHS.get(key) for key in names}
    if truths == {True, False}:
        wording = table.question or f'Does "{column}" apply?'
        sides = {str(TRUTHS[key]).lower(): text for key, text in described.items() if key in TRUTHS}
        noul = msgspec.convert({"type": "noul", "instructions": wording, "criteria": sides or None}, Noul)
        return lambda name: msgspec.structs.replace(noul, label=TRUTHS[label_key(name)]) if name else noul
    if not names:
        raise CurateError(
            f"{file}: no row has a label in the column {table.label!r}, so the classes are not known. "
            "Check --label-column, or name them with --options or --scale."
        )
    if not 2 <= len(names) <= MAX_OPTIONS or None not in truths:
        raise too_many_or_few(file, table, f"{len(truths if None not in truths else names)}")
    if strays := described.keys() - names.keys():
        raise CurateError(f"{file}: the option {min(strays)!r} is described, but is the label of no row.")
    options = {names[key]: described.get(key) for key in sorted(names)}
    return lambda name: Choice(instructions=table.question or f"Which {column} fits?", criteria=options, label=name)


def too_many_or_few(file: str, table: Table, count: str) -> CurateError:
    return CurateError(
        f"{file}: the column {table.label!r} has {count} different labels, and a question takes 2 to {MAX_OPTIONS}. "
        "Check that it is the label column. If each row has its own options, name them with --choices-column."
    )
