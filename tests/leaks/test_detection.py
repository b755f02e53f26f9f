import html
import json
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.leaks import Guard
from curation.leaks.scan import seeds
from curation.leaks.scan.bands import QUEUE_ROOM
from curation.leaks.scan.block import EVERY_PASSAGE
from sources.benchmarks import find_benchmarks
from sources.errors import CurateError
from sources.record import Record
from tests.leaks.texts import HOST, INSTRUCTION, ITEM, OTHER, found
from tests.records import prose, record

BENCH = [{"id": "ferry", "question": ITEM, "answer": "63"}, {"id": "vote", "question": OTHER, "answer": "no"}]
WORDS = ITEM.split()
COPIES = {
    "verbatim": ITEM,
    "upper case without punctuation": ITEM.upper().replace(".", "").replace(",", ""),
    "markup": " ".join(f'<span class="w"><b>{word[0]}</b>{word[1:]}</span>' for word in WORDS),
    "entities": html.escape(ITEM.replace("a", "&#97;").replace("e", "&eacute;")),
    "escaped twice": json.dumps(json.dumps(ITEM.replace(" ", "\n").replace("e", "é"))),
    "percent-encoded": quote(ITEM),
    "look-alikes and invisibles": "\u200b".join(ITEM.translate(str.maketrans("aeop", "аеор"))),
    "every fifth word replaced": " ".join("rather" if n % 5 == 2 else word for n, word in enumerate(WORDS)),
    "every eighth word dropped": " ".join(word for n, word in enumerate(WORDS) if n % 8 != 4),
    "typos": " ".join(word[:1] + word[2:] if n % 4 == 0 else word for n, word in enumerate(WORDS)),
    "names and numbers": ITEM.translate(str.maketrans("124", "379")).replace("Oban", "Split").replace("Morag", "Ivan"),
    "sentences reversed": ". ".join(reversed(ITEM.split(". "))),
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_disguised_copy_is_found_alone_and_inside_a_document(check, copy):
    report = check([HOST, copy, f"{HOST * 30}and {copy} {HOST * 30}"], BENCH)
    assert found(report) == [(2, "ferry"), (3, "ferry")]


def test_minhash_finds_shuffled_words_and_its_candidates_are_verified(check):
    shuffled = " ".join(Random(0).sample(WORDS, len(WORDS)))
    diluted = " ".join(Random(0).sample(WORDS[:24] + prose(1, 12).split(), 36))
    report = check([shuffled, f"{HOST}\n\n{shuffled}\n\n{HOST}", diluted], BENCH)
    assert [(leak.row, leak.detector) for leak in report.leaks] == [(1, "minhash"), (2, "minhash")]


def test_minhash_finds_a_paragraph_however_many_come_before_it(check):
    shuffled = " ".join(Random(0).sample(WORDS, len(WORDS)))
    rows = ["\n\n".join([*[HOST] * before, shuffled, HOST]) for before in range(2 * QUEUE_ROOM + 2)]
    assert found(check(rows, BENCH)) == [(row, "ferry") for row in range(1, len(rows) + 1)]


def test_one_sentence_of_an_item_is_no_leak_but_counts_as_a_run_of_eight(check):
    report = check([ITEM.split(". ")[0]], BENCH)
    assert (report.status, report.items_sharing_8_words) == ("clean", 1)


def test_a_run_of_eight_does_not_cross_fields(check):
    assert check([{"a": " ".join(WORDS[:5]), "b": " ".join(WORDS[5:10])}], BENCH).items_sharing_8_words == 0


def test_a_long_passage_of_a_very_long_item_is_a_leak(check):
    item = prose(1, 3000)
    assert len(check([HOST + " ".join(item.split()[1000:1100])], [item]).leaks) == 1


@pytest.mark.parametrize(
    ("item", "text", "leaks"),
    [
        ("What is a gyrfalcon?", "what is a GYRFALCON", True),
        ("What's self-raising flour?", "Whats selfraising flour", True),
        ("What is a gyrfalcon?", f"{HOST}What is a gyrfalcon? {HOST}", True),
        ("What is a gyrfalcon?", "the dough What is a gyrfalcon? rises", True),
        ("What is a gyrfalcon?", "What is a peregrine?", False),
        ("What is the capital of Iceland?", "What is the capital of Ireland?", False),
        ("What is 123 / 8?", "What is 123 / 9?", False),
        ("What do you think?", f"{HOST}What do you think? {HOST}", False),
        ("Thank you very much.", f"{HOST}Thank you very much. {HOST}", False),
        ("on the other hand", f"{HOST}On the other hand, it may not.", False),
        ("cancel my order", "I rang to cancel my order of seeds but nobody answered.", False),
    ],
)
def test_a_short_item_is_matched_whole_and_a_turn_of_phrase_is_not(check, item, text, leaks):
    assert bool(check([text], [item]).leaks) == leaks


@pytest.mark.parametrize(
    "item",
    [
        "渡船早上从港口出发，船上有四十八名乘客和十二辆自行车",
        "フェリーは朝に港を出て、四十八人の乗客を乗せています",
        "เรือข้ามฟากออกจากท่าเรือพร้อมผู้โดยสารสี่สิบแปดคน",
        "Паром вышел из гавани с сорока восемью пассажирами на борту",
        "غادرت العبارة الميناء وعلى متنها ثمانية وأربعون راكبا",
        "नौका अड़तालीस यात्रियों और बारह साइकिलों के साथ बंदरगाह से रवाना हुई।",
        "여객선은 승객 마흔여덟 명을 태우고 항구를 떠났다",
    ],
)
def test_any_script_is_found_inside_a_document(check, item):
    assert found(check([item[::-1], HOST + item.upper() + " " + HOST], [{"id": "x", "text": item}])) == [(2, "x")]


def test_a_shared_instruction_is_reported_apart_and_the_question_leaks_without_it(check):
    questions = [prose(n, 20) for n in range(8)] + ["What is a gyrfalcon?"]
    items = [{"id": n, "question": f"{INSTRUCTION}\n\n{question}"} for n, question in enumerate(questions)]
    report = check([f"{INSTRUCTION}\n\n{OTHER}", questions[3], questions[8]], items)
    assert found(report) == [(2, "3"), (3, "8")]
    assert [(stock.text, stock.rows) for stock in report.stock] == [(INSTRUCTION, 1)]


def test_options_that_two_items_share_are_stock_and_the_state_is_what_is_shown(check):
    options = [prose(n, 6) for n in range(3)]
    items = [record(state, options[0], options, id=name).to_json() for name, state in (("a", ITEM), ("b", OTHER))]
    items.append(record(prose(9), instructions=prose(10), id="c").to_json())
    rows = [record(HOST, options[0], options).to_json(), items[2] | {"state": prose(9)[:-9]}]
    report = check(rows, items + [record(prose(n)).to_json() for n in range(20, 30)])
    assert (found(report), report.stock[0].rows, report.leaks[0].passage.text) == ([(2, "c")], 1, prose(9)[:-9])


def test_options_drawn_from_one_pool_are_no_leak(check):
    pool, rng = [prose(n, 3) for n in range(15)], Random(0)
    drawn = [rng.sample(pool, 12) for _ in range(60)]
    rows = [record(prose(100 + n), options[0], options).to_json() for n, options in enumerate(drawn)]
    assert not check(rows[:30], rows[30:]).leaks


def test_options_identify_an_item_whose_question_many_share(check):
    items = [{"id": n, "question": "Which of these is true?", "choices": prose(n, 4).split()} for n in range(6)]
    assert found(check(["Which of these is true?", ", ".join(items[2]["choices"])], items)) == [(2, "2")]


def test_rows_of_a_few_symbols_are_not_all_alike(check):
    rng = Random(0)
    grids = [" ".join(rng.choices("0123456789", k=36)) for _ in range(1000)]
    assert [row for row, _ in found(check(grids[499:], grids[:500]))] == [1]


def test_another_filling_of_a_template_is_no_leak(check):
    template = (
        "On the ferry {} counts {} passengers going ashore and then {} boarding. How many stay on the upper deck?"
    )
    items = [{"id": name, "text": template.format(name, 10 + n, 50 + n)} for n, name in enumerate("ABCDEFGH")]
    assert found(check([template.format("Zed", 7, 99), items[2]["text"]], items)) == [(2, "C")]


def test_the_nearest_of_two_like_items_is_blamed_and_every_item_in_a_row_is_found(check):
    items = [*BENCH, {"id": "twin", "question": ITEM.replace("48", "50").replace("Morag", "Ailsa")}]
    assert found(check([items[2]["question"], f"{ITEM} {OTHER}"], items)) == [(1, "twin"), (2, "ferry"), (2, "vote")]


def test_a_passage_with_many_questions_leaks_them_all(check):
    report = check([ITEM], [{"id": n, "passage": ITEM, "question": prose(n, 6)} for n in range(7)])
    assert (found(report), report.leaks[0].also, report.leaked_items) == ([(1, "0")], tuple("123456"), 7)


@pytest.mark.parametrize("rest", ["\nAnswer: {}", " Solution: {}", "\nA. {}\nB. None"])
def test_a_question_leaks_without_the_answer_that_shares_its_field(check, rest):
    items = [
        {"id": n, "text": f"Question: {asked}{rest.format(prose(n, 80))}"}
        for n, asked in enumerate([ITEM, "What is a gyrfalcon?"])
    ]
    assert found(check([ITEM, "What is a gyrfalcon?"], items)) == [(1, "0"), (2, "1")]


def test_a_short_answer_or_a_subject_is_no_leak(check):
    items = [{"question": ITEM, "answer": "the second island", "subject": "primary school arithmetic"}]
    assert not check(["the second island", "primary school arithmetic"], items).leaks


def test_items_too_short_are_named_and_a_benchmark_of_only_those_is_refused(check):
    assert check([HOST], [*BENCH, {"id": "tiny", "question": "Why not?"}]).unchecked == ["tiny"]
    with pytest.raises(CurateError, match="three words"):
        check([HOST], ["Why not?", ""])


def test_all_of_a_decision_is_read(check):
    rows = [
        record(HOST, note=ITEM),
        record({"ticket": {"body": ITEM}}),
        record(HOST, instructions=ITEM),
        record(HOST, options=("a", ITEM)),
    ]
    lines = [*(row.to_json() for row in rows), record(HOST).to_json() | {"context": ITEM}]
    assert [row for row, _ in found(check(lines, BENCH))] == [1, 2, 3, 4, 5]


def test_a_benchmarks_provenance_is_not_looked_for_but_its_structured_state_is(check):
    state = {"vessel": "Isle of Mull", "passengers": 48, "bicycles": 12, "harbour": "Oban"}
    item = {"id": "x", "state": state, "question": {"instructions": "Late?"}, "provenance": {"source": OTHER}}
    assert found(check([OTHER, json.dumps(state), record(state).to_json()], [item])) == [(2, "x"), (3, "x")]


def test_chat_rows_work_on_both_sides(check):
    def chat(*said):
        return {
            "messages": [{"role": role, "content": text} for role, text in zip(("system", "user"), said, strict=True)]
        }

    items = [chat("You are a helpful assistant.", "What is a gyrfalcon?")]
    assert (
        len(
            check(
                [chat("Be brief.", "What is a gyrfalcon?"), chat(*[items[0]["messages"][0]["content"]] * 2)], items
            ).leaks
        )
        == 1
    )


def test_the_shared_words_are_marked_on_both_sides(check):
    leak = check([f"{HOST}Naïve: {OTHER.replace('drainage', 'sewer')}"], BENCH).leaks[0]
    for passage in (leak.passage, leak.item_passage):
        marked = [piece for piece, shared in passage.pieces() if shared]
        assert marked == [OTHER[: OTHER.index(" drainage")], OTHER[OTHER.index("scheme") : -1]]


def test_every_finding_is_listed_though_only_the_first_keep_passages(check):
    leaks = check([ITEM] * (EVERY_PASSAGE + 5000) + [OTHER], BENCH).leaks
    assert (len(leaks), leaks[-1].row) == (EVERY_PASSAGE + 5001,) * 2
    assert [leak.passage is not None for leak in (leaks[0], leaks[-2], leaks[-1])] == [True, False, True]


def test_a_large_benchmarks_thinned_seeds_still_find_edited_copies(check, monkeypatch):
    monkeypatch.setattr(seeds, "_WORDS_A_STRIDE", 1)
    assert len(check([f"{HOST}{copy} {HOST}" for copy in COPIES.values()], BENCH).leaks) == len(COPIES)


def test_the_guard_agrees_with_the_check_whatever_the_neighbouring_rows(check, jsonl):
    guard = Guard(find_benchmarks([jsonl("bench.jsonl", BENCH)]))
    cuts = st.tuples(st.integers(0, 20), st.integers(15, 40), st.sampled_from(["", HOST]))

    @given(st.lists(cuts, min_size=1, max_size=6))
    def agrees(cuts):
        records = [record(host + " ".join(WORDS[start:end])) for start, end, host in cuts]
        alone = [(n, item) for n, each in enumerate(records, 1) if (item := guard.check([each])[0])]
        assert found(check([each.to_json() for each in records], BENCH)) == alone

    agrees()
    extra = Record.from_json(record(HOST).to_json() | {"context": ITEM})
    assert guard.check([record(HOST), record(ITEM), extra]) == [None, "ferry", "ferry"]
