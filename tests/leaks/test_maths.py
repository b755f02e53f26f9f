"""Formulas are compared as formulas, and what all problems share is weak evidence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.leaks.scan.formulas import has_formula
from tests.leaks.texts import HOST, OTHER, found

FRACTIONS = r"Solve for $t$: $\left(\frac{t+2}{3}\right) \cdot 5 = \frac{t-7}{4} + 11$."


@pytest.mark.parametrize(
    ("item", "text", "leaks"),
    [
        ("What is 46 + 17?", "What is 46+17?", True),
        ("What is 46 + 17?", "what is 46 17", True),
        ("What is 46 + 17?", "What is 46 - 17?", False),
        ("What is 46 + 17?", "What is 46 × 17?", False),
        ("What is 46 + 17?", "What is 46 + 17 + 2?", False),
        ("What is 46 + 17?", "What is 46 - 17? What is 46 + 17?", True),
        ({"depths": [3, 5, 8], "bearing": -40}, {"log": {"depths": [3, 5, 8], "bearing": -40}, "by": "Ann"}, True),
        ("Expand (k + 3)(k - 8)", "Expand (k + 3)(k - 8) k^2 - 5k - 24", True),
        ("What is -6 cubed?", "What is 6 cubed?", False),
        ("Evaluate (2 + 9) * 4.", "Evaluate 2 + 9 * 4.", False),
        (r"Compute $3^4 \times 2$.", "Compute 3⁴ × 2.", True),
        (r"Find $\sec 210^\circ.$", f"{HOST}Find $\\sec 210^\\circ.$ {HOST}", True),
        (r"Simplify $\sqrt{48}$.", r"Simplify $\sqrt{48 k}$.", False),
        (FRACTIONS, "Solve for t: ((t+2)/3) * 5 = (t - 7)/4 + 11", True),
        (FRACTIONS, FRACTIONS.replace("frac", "dfrac").replace(r"\left", "").replace(r"\right", ""), True),
        (FRACTIONS, FRACTIONS.replace("t+2", "t-2"), False),
        (FRACTIONS, FRACTIONS.replace("{3}", "{8}").replace("11", "12"), False),
        (
            "Find the remainder when 8317 is divided by 12 in total.",
            "Find the remainder when 12 is divided by 8317 in total.",
            False,
        ),
        ("Let T = (2, 3, 4, 9). Let U = {(2, 3), (2, 4), (9, 3)}. Then U is", "sizes = [2, 3, 2, 4, 9, 3]", False),
    ],
)
def test_operators_and_the_order_of_numbers_matter_and_markup_does_not(check, item, text, leaks):
    assert bool(check([text], [{"input": item}, OTHER]).leaks) == leaks


def test_the_item_with_the_right_operator_is_blamed(check):
    items = [{"id": sign, "question": f"What is 46 {sign} 17?"} for sign in "+-*"]
    assert found(check(["What is 46 - 17?", "What is 46 * 17?"], items)) == [(1, "-"), (2, "*")]


def test_an_instruction_before_many_formulas_is_no_leak(check):
    asked = "Rationalise the denominator and collect any like surds: ${} / ({} + x)$"
    items = [asked.format(n, 9 - n) for n in range(1, 9)]
    assert [row for row, _ in found(check([asked.format(2, 2), items[3]], items))] == [2]


def test_the_arithmetic_of_a_worked_answer_is_no_leak_but_the_answer_is(check):
    sums = "23 * 6 = <<23*6=138>>138", "138 / 3 = <<138/3=46>>46"
    answer = "Morag shears {} sheep.\nEach pen holds {} sheep.\n#### 46".format(*sums)
    other = "The wall needs {} bricks.\nOne mason lays {} bricks.\n#### 46".format(*sums)
    assert found(check([other, answer], [{"id": "sheep", "question": OTHER, "answer": answer}])) == [(2, "sheep")]


@pytest.mark.parametrize(
    "drawing",
    [
        "[asy]\n{}[/asy]",
        "\\begin{{tikzpicture}}\n{}\\end{{tikzpicture}}",
        "<svg width='9'>\n{}</svg>",
        "```dot\n{}```",
    ],
)
def test_a_problem_leaks_without_its_drawing(check, drawing):
    asked = "A hexagonal pond has sides of $7$ metres. How long is the plank that joins two opposite corners?"
    strokes = "".join(f"draw(corner{n}--corner{n + 1}, shade{n});\n" for n in range(20))
    assert len(check([asked], [f"{asked}\n{drawing.format(strokes)}"]).leaks) == 1


@given(st.lists(st.tuples(st.sampled_from("+-*/^"), st.integers(1, 99)), min_size=1, max_size=8), st.data())
def test_spacing_never_matters_and_an_operator_always_does(terms, data):
    def written(terms, gap):
        return ("Evaluate 5" + "".join(f"{gap}{sign}{gap}{number}" for sign, number in terms) + " exactly.").encode()

    changed, place = terms.copy(), data.draw(st.integers(0, len(terms) - 1))
    changed[place] = data.draw(st.sampled_from("+-*/^".replace(terms[place][0], ""))), terms[place][1]
    assert has_formula(written(terms, ""), written(terms, " ").upper())
    assert not has_formula(written(terms, ""), written(changed, " "))
