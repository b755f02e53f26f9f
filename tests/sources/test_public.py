from collections import Counter
from itertools import islice
from random import Random

import polars as pl
import pytest

from sources.errors import CurateError
from sources.family import PARTITIONS
from sources.io.parquet_file import class_names
from sources.layouts import bare
from sources.public import DATASETS, banking77, markup, trec
from sources.public.family import PublicFamily
from tests.records import prose


def _drawn(family, partition, seed=0, most=None):
    return [group[0] for group in islice(family.groups(partition, seed), most) if not isinstance(group, str)]


@pytest.mark.parametrize(
    ("clean", "dirty", "expected"),
    [
        (markup.from_html, "Good.<br /><br />It\x92s 3 < 4 &amp; cut&copy", "Good.\n\nIt’s 3 < 4 & cut&copy"),
        (markup.from_news_feed, "Japan #39;s \\$2B  quot;bid quot;\\at AT amp;T", 'Japan\'s $2B "bid" at AT&T'),
        (markup.from_news_feed, 'Up &lt;A HREF="x"&gt;IBM.N&lt;/A&gt; today', "Up IBM.N today"),
        (markup.from_escapes, 'Fine.\\n\\nA \\"caf\\u00e9\\"', 'Fine.\n\nA "café"'),
        (markup.from_treebank, "it is n't `` new '' -lrb- or 1\\/2 good -rrb- .", 'it isn\'t "new" (or 1/2 good).'),
    ],
)
def test_markup_is_cleaned(clean, dirty, expected):
    assert clean(dirty) == expected


@pytest.fixture
def imdb(tmp_path):
    folder = tmp_path / "sources/imdb"
    folder.mkdir(parents=True)
    train = [prose(seed) for seed in range(200)]
    texts = [*train, train[1].upper(), " ", prose(-1)]
    pl.DataFrame({"text": texts, "label": [0, 1] * 101 + [-1]}).write_parquet(folder / "train.parquet")
    held_out = [train[0] + "!", *(prose(seed) for seed in range(200, 239))]
    pl.DataFrame({"text": held_out, "label": [0, 1] * 20}).write_parquet(folder / "test.parquet")
    return PublicFamily(DATASETS["imdb"], tmp_path)


def test_rows_that_cannot_be_used_are_given_with_their_reason(imdb):
    streams = [group for partition in PARTITIONS for group in imdb.groups(partition, 0)]
    reasons = Counter(group for group in streams if isinstance(group, str))
    assert reasons == {"also in the held-out split": 1, "duplicate": 1, "no text": 1, "no label": 1}
    assert len(streams) == 243


def test_the_seed_changes_the_order_but_not_the_partition(imdb):
    first, second = ([record.group for record in _drawn(imdb, "train", seed)] for seed in (0, 1))
    assert first != second
    assert sorted(first) == sorted(second)


@pytest.mark.parametrize(("content", "cause"), [(None, "is missing.*curate fetch"), (b"PAR1", "is damaged")])
def test_a_missing_or_damaged_source_is_named(imdb, tmp_path, content, cause):
    file = tmp_path / "sources/imdb/test.parquet"
    file.write_bytes(content) if content else file.unlink()
    with pytest.raises(CurateError, match=f"test.parquet {cause}"):
        _drawn(imdb, "train")


@pytest.mark.parametrize("name", DATASETS)
def test_real_rows_get_varied_questions_and_keep_their_provenance(data, name):
    records = _drawn(PublicFamily(DATASETS[name], data), "train", most=400)
    questions = [question for record in records for question in record.questions.values()]
    assert len({question.instructions for question in questions}) >= 5
    assert len({question.type for question in questions}) >= 2
    assert 0.55 < sum(isinstance(record.state, str) for record in records) / len(records) < 0.8
    assert 0.3 < (nouls := [q.label for q in questions if q.type == "noul"]).count(True) / len(nouls) < 0.7
    texts = pl.read_parquet(data / "sources" / name / "train.parquet")[DATASETS[name].text]
    for record in records:
        assert bare(record.state) == DATASETS[name].clean(texts[record.meta["row"]])
        assert record.meta["licence"] and len(record.meta["revision"]) == 40


def test_label_names_are_in_the_datasets_own_order(data):
    theirs = class_names(data / "sources/banking77/train.parquet", "label")
    assert [name.lower().strip("?").replace("_", " ") for name in theirs] == banking77.INTENTS
    coarse = dict(zip(class_names(data / "sources/trec/train.parquet", "coarse_label"), trec.KINDS, strict=True))
    fine = class_names(data / "sources/trec/train.parquet", "fine_label")
    assert [coarse[name.partition(":")[0]] for name in fine] == [kind for kind, _ in trec.FINE]
    assert trec.FINE[fine.index("NUM:money")] == ("number", "price")


@pytest.mark.parametrize("name", ["amazon", "sst5", "yelp"])
def test_a_middling_review_is_never_asked_for_a_yes_or_no(name):
    def kinds(level):
        return {q.type for seed in range(60) for q in DATASETS[name].ask({"label": level}, Random(seed)).values()}

    assert "noul" in kinds(1) - kinds(2)
