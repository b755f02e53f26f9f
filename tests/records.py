"""Records for tests: one by hand, many with different words, and any at all."""

import json
from random import Random

from hypothesis import strategies as st

from sources.record import Choice, Record


def record(state, label="a", options=("a", "b"), instructions="Which?", **meta):
    return Record(state, {"q": Choice(instructions=instructions, criteria=dict.fromkeys(options), label=label)}, meta)


def prose(seed, words=30):
    rng = Random(seed)
    return " ".join("".join(rng.choices("bcdfghklmnprstvaeiou", k=rng.randint(3, 8))) for _ in range(words))


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]


_text = st.text(max_size=12)
_json = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | _text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_text, inner, max_size=3),
    max_leaves=5,
)
_content = _text | st.lists(_json, max_size=3) | st.dictionaries(_text, _json, max_size=3)


@st.composite
def _questions(draw):
    kind = draw(st.sampled_from(["noul", "choice", "score"]))
    question = {"type": kind, "instructions": draw(_content)}
    if kind == "noul":
        keys, label = ["false", "true"], draw(st.booleans())
        if draw(st.booleans()):
            question["criteria"] = {key: draw(_content) for key in keys}
    elif kind == "choice":
        question["criteria"] = draw(st.dictionaries(_text, st.none() | _content, min_size=2, max_size=4))
        keys = list(question["criteria"])
        label = draw(st.sampled_from(keys))
    else:
        question["criteria"] = draw(st.lists(_content, min_size=2, max_size=4))
        keys, label = [str(level) for level in range(len(question["criteria"]))], draw(st.integers(0, 1))
    question["label"] = label
    if draw(st.booleans()):
        question["target"] = {key: draw(st.integers(1, 8)) / 8 for key in keys}
    return question


kev_rows = st.fixed_dictionaries(
    {"state": _content, "questions": st.dictionaries(_text, _questions(), min_size=1, max_size=3)},
    optional={"_meta": st.dictionaries(_text, _json, min_size=1, max_size=3)},
)
