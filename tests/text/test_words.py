import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.text import word_hashes
from curation.text.words import pack, split


def hashes(text):
    return word_hashes([text])[0].tolist()


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Café, ＮＡÏＶＥ ﬁsh!", "cafe naive fish"),
        ("Stra\u00adße ٤٢", "strasse 42"),
        ("ΗELLO wоrld 𝐛𝐨𝐥𝐝", "hello world bold"),
        ("ΗΛΙΟΣ ПРИВЕТ", "ηλιος привет"),
        ("中文abc", "中 文 abc"),
        (r"one\ntwo\\u00e9 \x41", "one twoe a"),
        ("it&amp;#39;s &Eacute;a&#x62; R&D", "it s eab r d"),
        ('<p class="x"><b>W</b>ord<br />two</p>', "word two"),
        ("a < b and c > d <not a tag>", "a b and c d not a tag"),
        ('<img alt="a sentence of many words is kept">', "img alt a sentence of many words is kept"),
        (r"\left(\dfrac{a}{b}\right) \times \sqrt{2}\tleft", "a b sqrt 2 left"),
        ("50% off caf%C3%A9%20au", "50 off cafe au"),
    ],
)
def test_disguises_fold_away(text, plain):
    assert hashes(text) == hashes(plain)


def test_different_words_differ():
    words = "mail mall modern modem 10 lo 中 文 дом дым"
    assert len(set(hashes(words))) == len(words.split())


@given(st.lists(st.sampled_from(["a", "Word", "42", "x" * 16, "y" * 17, *' \n\t.?!:"|,-&<%\\é中']), max_size=20))
def test_the_vector_path_splits_as_the_plain_one_does(pieces):
    # Near the end of a buffer there is no room for a window, so a short text alone takes the plain path.
    text = "".join(pieces).encode()[:75].decode(errors="ignore")
    alone, _ = split(*pack([text]))
    padded, offsets = split(*pack([text, " " * 200]))
    assert all(np.array_equal(ours[:-1], theirs[: offsets[1]]) for ours, theirs in zip(alone, padded, strict=True))


@given(st.lists(st.text(max_size=100), max_size=5))
def test_a_texts_words_do_not_depend_on_its_neighbours(texts):
    together, offsets = word_hashes(texts)
    assert [together[offsets[n] : offsets[n + 1]].tolist() for n in range(len(texts))] == list(map(hashes, texts))
