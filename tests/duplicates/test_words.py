import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.duplicates.words import words_of


def _words(text):
    return words_of([text]).bare().tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Where is my card?", "where  is my CARD"),
        ("I don't know", "i dont know!!!"),
        ("**Bold** and `code`", "bold and code"),
        ("Ｆｕｌｌ ｗｉｄｔｈ ﬁle", "full width file"),
        ("> quoted\n> lines", "quoted lines"),
        ("STRASSE", "straße"),
        ("soft\u00adware", "software"),
        ("well-known", "well known"),
    ],
)
def test_case_spacing_and_punctuation_do_not_tell_texts_apart(one, other):
    assert _words(one) == _words(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("कम", "काम"),
        ("दिन", "दीन"),
        ("tôi bán nhà", "tôi bạn nhà"),
        ("ไม่", "ไม้"),
        ("かき", "かぎ"),
        ("мой", "мои"),
        ("the balance is -5", "the balance is 5"),
        ("x > 5", "x < 5"),
        ("what is 6 * 2", "what is 6 / 2"),
        ("great 👍", "great 👎"),
        ("?", "!"),
        ("$5", "€5"),
    ],
)
def test_marks_signs_and_emoji_do(one, other):
    assert _words(one) != _words(other)


@given(st.text("aeoun ệôạçñüкйがぎ한글काकि.,", max_size=30))
def test_composed_and_decomposed_texts_are_one(text):
    assert _words(unicodedata.normalize("NFC", text)) == _words(unicodedata.normalize("NFD", text))


@given(st.lists(st.text(max_size=20), max_size=6))
def test_a_rows_words_do_not_depend_on_its_neighbours(texts):
    together = words_of(texts)
    rows = [
        together.words[start:end].tolist() for start, end in zip(together.offsets, together.offsets[1:], strict=False)
    ]
    assert rows == [words_of([text]).words.tolist() for text in texts]
