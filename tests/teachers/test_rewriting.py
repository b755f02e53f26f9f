import msgspec
import pytest

from curation.stages.rewrite import Rewriter
from curation.stages.stage import Group
from curation.teachers import facts
from curation.teachers.checking import DISPUTED
from curation.teachers.rewriting import UNCHANGED, plain_text
from curation.teachers.session import Session
from curation.teachers.settings import Limits, Rewrite
from tests.mock_teacher import COLOURS, completion, knowing, prompt_of, text_of
from tests.records import record

TEXT = "Ana paid $1,200.50 to Bo Lind on day 7. The fee for two is -3, under order KX-41.\n1. Pay now."


def twins(count):
    def one(n, colour):
        return record(
            {"who": f"Ana has {n} hats", "hat": colour}, colour, COLOURS, group_id=f"g{n}", id=f"g{n}/{colour}"
        )

    return [Group([one(n, "red"), one(n, "blue")]) for n in range(20, 20 + count)]


def rewritten(mock, groups, limits=None, **settings):
    with Session(limits) as session:
        rewriter = Rewriter(Rewrite(teacher=mock.url, **settings), session)
        return list(rewriter.stage_for("hats")(groups)), rewriter.results.get("hats"), session.usage


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("paid $1,200.50", "sent 1200.5 dollars", None),
        ("day 7", "day seven", None),
        ("for two", "for 2", None),
        ("1. Pay now.", "Pay at once.", None),
        ("The fee", "Our charge", None),
        ("1,200.50", "1,200", facts.NUMBER_LOST),
        ("day 7", "day 17", facts.NUMBER_LOST),
        ("-3", "3", facts.NUMBER_LOST),
        ("for two", "for three", facts.NUMBER_LOST),
        ("now", "in 5 days", facts.NUMBER_ADDED),
        ("Ana", "Anabel", facts.NAME_LOST),
        ("Bo Lind", "Bo", facts.NAME_LOST),
        ("KX-41", "KY-41", facts.NAME_LOST),
    ],
)
def test_numbers_and_names_must_survive(old, new, fault):
    assert facts.Facts(record(TEXT), TEXT).fault(TEXT.replace(old, new)) == fault


def test_a_generated_record_says_which_opening_words_are_names():
    text = "Helmets are needed. Mark came late, and missed the mark."
    assert facts.Facts(record(text, facts={"people": ["Mark"]}), text).names == ["Mark"]


def test_a_rewrite_keeps_its_labels_and_records_its_teacher(mock):
    groups = twins(4)
    done, result, usage = rewritten(mock, groups)
    assert (result.kept, result.rejected, usage.requests) == (8, {}, 8 * 3)
    for before, after in zip(groups, done, strict=True):
        assert [each.questions for each in after.records] == [each.questions for each in before.records]
        assert all(each.state.startswith("so, to put it") for each in after.records)
    mark = {"work": "rewritten", "models": ["mock"], "prompt": "rewrite-1", "reader": "mock"}
    assert done[0].records[1].meta["teacher"] == [mark]
    assert not any("Which?" in str(body) for body in mock.requests if "Rewrite" in prompt_of(body))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda text: "well, " + text.replace("blue", "green"), DISPUTED),
        (lambda text: text.replace("Ana", "She"), facts.NAME_LOST),
        (lambda text: text.upper(), UNCHANGED),
    ],
)
def test_both_twins_stay_as_they_were_if_one_rewrite_fails(mock, spoil, reason):
    def spoiling(body):
        is_spoilt = "Rewrite" in prompt_of(body) and "21 hats\nhat: blue" in text_of(body)
        return completion(spoil(text_of(body))) if is_spoilt else knowing(body)

    mock.reply, groups = spoiling, twins(3)
    done, result, _ = rewritten(mock, groups)
    assert [after == before for before, after in zip(groups, done, strict=True)] == [False, True, False]
    assert (result.kept, result.rejected) == (4, {reason: 2})


def test_a_larger_build_asks_only_about_its_new_groups_and_a_repeated_one_gives_the_same_bytes(mock):
    few, result, _ = rewritten(mock, twins(10), share=0.5)
    assert 0 < result.kept < 20
    more, larger, usage = rewritten(mock, twins(20), share=0.5)
    assert usage.requests == 3 * (larger.kept - result.kept)
    assert more[:10] == few
    again = rewritten(mock, twins(20), Limits(max_requests=0), share=0.5)[0]
    assert msgspec.json.encode(again) == msgspec.json.encode(more)


def test_a_dry_run_counts_the_rewrites_and_their_readings(mock):
    assert rewritten(mock, twins(5), Limits(dry_run=True))[2].requests == 30
    assert not mock.requests


def test_only_the_named_families_are_rewritten(mock):
    with Session() as session:
        assert Rewriter(Rewrite(teacher=mock.url, families=("policy",)), session).stage_for("trec") is None


def test_a_structured_state_is_shown_as_lines():
    state = {"rules": ["a", "b"], "case": {"age": 7, "tags": []}}
    assert plain_text(record(state)) == "rules:\n  - a\n  - b\ncase:\n  age: 7\n  tags: []"
