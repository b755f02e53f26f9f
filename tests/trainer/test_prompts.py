from collections import Counter
from itertools import product
from operator import mul
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.record import Choice, Noul, Record
from tests.tiny_models import COLOURS, colour_records, tiny_tokenizer
from trainer.model.batch import collate, halves
from trainer.model.prompts import CONTEXT_SPANS, NONE_OF_THESE, Passage, Prompt, Prompter
from trainer.schedule import NONE_OF_THESE_RATE, QUESTIONS_A_STEP, draw, show, steps

TOKENIZER = tiny_tokenizer()


def prompter(window=512, decoder=True):
    return Prompter(TOKENIZER, window, decoder)


def spans(prompt):
    return [TOKENIZER.decode(p.tokens[start:end]) for p in prompt.passages for start, end in p.spans]


def choice(options, state="a box", instructions="Which", **more):
    more.setdefault("label", options[0])
    return Record(state, {"q": Choice(instructions=instructions, criteria=dict.fromkeys(options), **more)})


def showings(record, count, reader=None):
    """Each time, the target by option text."""
    reader, random = reader or prompter(), Random(0)
    (item,) = reader.items([record])
    shown = (show(item, reader, random) for _ in range(count))
    return [dict(zip((s.strip(" ;") for s in spans(p)[CONTEXT_SPANS:]), p.target, strict=True)) for p in shown]


def test_spans_hold_the_state_the_instructions_and_each_option():
    reader = prompter()
    (item,) = reader.items([choice(["dark_red", "blue"], state={"box": 1})])
    assert spans(reader.prompt(item, item.options, [1, 0])) == [
        ' {"box": 1}\nQuestion:', " Which\nOptions:", "\nAnswer:", " dark red;", " blue;",
    ]  # fmt: skip


@pytest.mark.parametrize("window", [512, 32], ids=["together", "apart"])
def test_the_question_stands_in_for_a_yes_that_has_no_description(window):
    reader, long = Prompter(TOKENIZER, window, False, question_as_yes=True), "it is left by the courier " * 4
    questions = {
        "bare": Noul(instructions="Is it red?"),
        "only no is described": Noul(instructions="Is it red?", criteria={"false": long}),
        "described": Noul(instructions="Is it red?", criteria={"true": long}),
        "choice": Choice(instructions="Is it red?", criteria={"no": None, "yes": None}),
    }
    prompts = [reader.prompt(item, item.options, [1, 0]) for item in reader.items([Record("a box", questions)])]
    batch = collate(prompts, last_token=False)
    assert (batch.options[:, 1] == batch.context[:, 1]).tolist() == [True, True, False, False]
    assert (batch.options[:, 0] != batch.context[:, 1]).all()


def test_a_marker_spelled_in_a_state_stays_text():
    (item,) = prompter(decoder=False).items([choice(COLOURS, state="[SEP] [CLS]")])
    assert item.state.count(TOKENIZER.sep_token_id) == 1
    assert TOKENIZER.cls_token_id not in item.state


@given(
    state=st.text(max_size=80),
    instructions=st.text(max_size=40),
    options=st.lists(st.text(max_size=30), min_size=2, max_size=20, unique=True),
    window=st.integers(32, 200),
    decoder=st.booleans(),
    seed=st.integers(),
)
def test_every_passage_fits_and_no_span_is_empty_and_cuts_are_counted(
    state, instructions, options, window, decoder, seed
):
    record, reader = choice(options, state, instructions), prompter(window, decoder)
    (item,), (whole,) = reader.items([record]), prompter(10**5, decoder).items([record])
    assert item.cut == (
        (item.state, item.instructions, item.options) != (whole.state, whole.instructions, whole.options)
    )
    random = Random(seed)
    for prompt in (show(item, reader, random) for _ in range(10)):
        assert sum(prompt.target) == 1
        assert len(spans(prompt)) == CONTEXT_SPANS + len(prompt.target)
        for passage in prompt.passages:
            assert len(passage.tokens) <= window
            assert all(start < end <= len(passage.tokens) for start, end in passage.spans)


def test_a_long_state_is_read_whole_up_to_the_window_and_past_it_keeps_both_ends():
    record = choice(COLOURS, "red " + "box " * 4000 + "blue")
    (whole,), (cut,) = prompter(4096).items([record]), prompter(64).items([record])
    assert (whole.cut, cut.cut) == (False, True)
    assert TOKENIZER.decode(whole.state).count("box") == 4000
    assert TOKENIZER.decode(cut.state).startswith(" red box")
    assert TOKENIZER.decode(cut.state).endswith("box blue\nQuestion:")


def test_options_are_shuffled_with_their_targets():
    shown = showings(choice(COLOURS, target={"red": 3, "blue": 1}), 400)
    assert len({tuple(each) for each in shown if each.keys() == set(COLOURS)}) == 24
    assert all(each.get("red", 0.75) == 0.75 and each.get("blue", 0.25) == 0.25 for each in shown)


@pytest.mark.parametrize("count", [3, 6])
def test_none_of_these_is_right_as_often_as_any_option_and_only_without_the_answer(count):
    shown = showings(choice([f"box {n}" for n in range(count)]), 3000)
    offered = [(each, text) for each in shown for text in each if text in NONE_OF_THESE]
    assert len(offered) / len(shown) == pytest.approx(NONE_OF_THESE_RATE, abs=0.03)
    assert sum(each[text] for each, text in offered) / len(offered) == pytest.approx(1 / count, abs=0.06)
    assert all(each[text] == ("box 0" not in each) and len(each) == count for each, text in offered)


@pytest.mark.parametrize("options", [["red", "blue"], ["red", "blue", "other"], ["red", "blue", "none_of_them"]])
def test_none_of_these_never_joins_a_pair_or_a_catch_all(options):
    assert not any(text in NONE_OF_THESE for each in showings(choice(options), 100) for text in each)


def test_levels_and_yes_or_no_keep_their_order():
    for kind, order in (("noul", ("no", "yes")), ("score", COLOURS)):
        assert {tuple(each) for each in showings(colour_records(1, kinds=(kind,))[0], 30)} == {order}


def test_a_decoder_reads_77_options_together_and_an_encoder_trains_on_a_sample():
    record = choice([f"{n}" for n in range(77)])
    assert {len(each) for each in showings(record, 5, prompter(4096))} == {77}
    assert {(len(each), sum(each.values())) for each in showings(record, 20, prompter(decoder=False))} == {(16, 1)}


@given(count=st.integers(1, 40), budget=st.integers(1, 300))
def test_a_budget_is_spent_exactly_and_evenly(count, budget):
    reader = prompter()
    drawn = draw(reader.items(colour_records(count)), budget, Random(0))
    times = Counter(map(id, drawn)).values()
    assert max(times) == -(-budget // count)
    assert max(times) - min(times) <= 1
    sizes = [len(step) for step in steps(drawn, reader, Random(0))]
    assert (sum(sizes), len(sizes)) == (budget, -(-budget // QUESTIONS_A_STEP))


def test_steps_hold_about_equally_many_tokens():
    reader, random = prompter(), Random(0)
    items = reader.items([choice(COLOURS, "box " * random.choice([5, 20, 60, 250])) for _ in range(256)])
    tokens = [sum(prompt.length for prompt in step) for step in steps(items, reader, random)]
    assert max(tokens) < 1.35 * min(tokens)


@given(st.lists(st.integers(1, 34), min_size=2, max_size=QUESTIONS_A_STEP))
def test_a_step_is_split_into_the_two_most_even_rows(lengths):
    prompts = [Prompt((Passage((token,) * length, ()),), (), length) for token, length in enumerate(lengths)]
    first, second = halves(prompts)
    assert first and second and Counter(first + second) == Counter(prompts)
    gap = abs(sum(prompt.length for prompt in first) - sum(prompt.length for prompt in second))
    signs = product((1, -1), repeat=len(lengths))
    assert gap == min(abs(sum(map(mul, each, lengths))) for each in signs)
