from collections import Counter

from curation.leaks import leak_check
from sources.io.rows import read_rows


def flagged(planted, benchmark, **options):
    """By kind, the planted rows that are blamed on their item and the other rows that are flagged at all."""
    rows = [row.value for row in read_rows(planted)]
    leaks = leak_check(planted, benchmark, **options).leaks
    right = {leak.row for leak in leaks if rows[leak.row - 1]["item"] in (None, leak.item, *leak.also)}
    return Counter(rows[number - 1]["kind"] for number in right)


def test_every_planted_kind_is_found_with_few_false_alarms(data):
    counts = flagged(data / "leaks/planted.jsonl.gz", data / "leaks/bench.jsonl")
    found = {kind: count for kind, count in counts.items() if not kind.startswith("neg_")}
    assert len(found) == 14 and min(found.values()) >= 98
    assert counts["neg_boilerplate"] == 0
    assert counts["neg_short"] + counts["neg_cjk"] <= 1
    assert counts["neg_gsm_train"] <= 10


def test_every_planted_jevbench_state_is_found_and_no_banking77_row(data):
    counts = flagged(data / "leaks/jevbench-planted.jsonl.gz", data / "jevbench", text_fields="text")
    assert counts == {"verbatim": 120, "in_prompt": 120, "embedded": 120}


def test_trec_has_eleven_test_questions_in_train(data):
    assert len(leak_check(data / "sources/trec/train.parquet", data / "sources/trec/test.parquet").leaks) == 11
