from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.teachers import prompts, replies
from curation.teachers.answers import Case
from curation.teachers.replies import Alternative, Token
from sources.record import Choice


def options(*names):
    return prompts.reading(Case("text", Choice(instructions="?", criteria=dict.fromkeys(names))), list(names))[1]


def token(text, **chances):
    return Token(
        text,
        log(chances[text.strip()]),
        [Alternative(k if k != text.strip() else text, log(p)) for k, p in chances.items()],
    )


TEAMS = options("billing", "card_lost", "sales", *"wxyz", "other", "more")


@pytest.mark.parametrize(
    "reply",
    ["B", "b", "B.", "(B)", "**B**", "B. card_lost", "B) card lost", "Answer: B", "The answer is B.", "Option B",
     '{"answer": "B"}', "B\n\nThe card is gone.", "Card lost", "The correct answer is card_lost."],
)  # fmt: skip
def test_the_usual_ways_to_name_an_option_are_read(reply):
    assert replies.probabilities(TEAMS, reply, [])["card_lost"] == 1


@pytest.mark.parametrize(
    "reply",
    ["", "A customer lost a card", "I think so", "I'm unsure", "A or B", "A, B", "A. sales", "Q", "not billing",
     "A.I. rules",
     "A. billing\nB. card_lost",
     "billing or sales", "A\nB", "AB"],
)  # fmt: skip
def test_a_reply_that_could_be_read_in_two_ways_is_no_answer(reply):
    assert replies.probabilities(TEAMS, reply, []) is None


def test_options_that_are_named_like_codes_get_other_codes():
    assert [option.code for option in options("B", "A")] == ["1", "2"]
    assert replies.probabilities(options("B", "A"), "A", [])["A"] == 1


def test_probabilities_are_taken_where_the_code_stands():
    tokens = [token("Answer:", **{"Answer:": 0.5, "A": 0.5}), token(" B", B=0.6, A=0.2, the=0.2)]
    assert replies.probabilities(options("x", "y"), "Answer: B", tokens) == pytest.approx({"x": 0.25, "y": 0.75})


def test_a_code_of_two_tokens_shares_out_the_chance_of_another_first_digit():
    many = options(*(f"o{n}" for n in range(10, 40)))
    tokens = [token("1", **{"1": 0.8, "2": 0.2}), token("3", **{"3": 0.75, "4": 0.25})]
    found = replies.probabilities(many, "13", tokens)
    assert [found[key] for key in ("o13", "o14", "o25", "o30")] == pytest.approx([0.6, 0.2, 0.02, 0])


@given(st.text("ABab.:)* \n1", max_size=6), st.lists(st.tuples(st.text("AB 1", max_size=2), st.floats()), max_size=3))
def test_any_reply_gives_a_distribution_or_nothing(reply, pieces):
    others = [Alternative(*piece) for piece in pieces if piece[1] == piece[1]]
    found = replies.probabilities(options("x", "y"), reply, [Token(each, -1.0, others) for each in reply])
    assert found is None or (sum(found.values()) == pytest.approx(1) and min(found.values()) >= 0)


@pytest.mark.parametrize(
    "reply", ["Hi there.", '"Hi there."', "Sure! Here it is:\n\nHi there.", "Ok <text>\nHi there.\n</text>"]
)
def test_a_text_is_taken_out_of_its_wrapping(reply):
    assert replies.text(reply) == "Hi there."


def test_a_customer_who_cannot_do_something_is_no_refusal():
    assert not replies.is_refusal("I'm sorry, but I can't log in.")
    assert replies.is_refusal("Sorry, I cannot assist with this request.")
