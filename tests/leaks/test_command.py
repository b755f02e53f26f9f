import subprocess
import sys

from curation import defaults
from curation.leaks import semantic
from sources.family import PARTITIONS
from tests.leaks.texts import HOST, ITEM, OTHER
from tests.records import record
from tests.tiny_models import tiny_model


def test_with_no_path_every_partition_of_the_build_is_checked(curate, tmp_path, jsonl, monkeypatch):
    monkeypatch.setenv("CURATE_BENCHMARK", str(jsonl("bench.jsonl", [{"id": "ferry", "text": ITEM}])))
    assert "curate build" in curate("leak-check").stderr
    (tmp_path / defaults.BUILD).mkdir(parents=True)
    for partition in PARTITIONS:
        jsonl(defaults.BUILD / f"{partition}.jsonl", [record(HOST).to_json(), record(ITEM).to_json()])
    finished = curate("leak-check", "--json")
    assert (finished.returncode, *map(finished.json.get, ("status", "rows", "items"))) == (1, "leaks", 8, 1)
    expected = {"file": str(defaults.BUILD / "train.jsonl"), "row": 2, "item": "ferry", "score": 1, "detector": "ngram"}
    assert expected.items() <= finished.json["leaks"][0].items()


def test_exit_status_tells_clean_from_unreadable(curate, jsonl):
    arguments = "leak-check", jsonl("a.jsonl", [HOST]).name, "--benchmark", jsonl("bench.jsonl", [ITEM])
    clean, failed = curate(*arguments), curate(*arguments, "--text-field", "body")
    assert (clean.returncode, clean.stdout.splitlines()[-1]) == (
        0,
        "Clean: 1 row of a.jsonl checked against 1 item of bench.jsonl.",
    )
    assert (failed.returncode, failed.stdout, "Traceback" in failed.stderr) == (2, "", False)


def test_markup_stays_text_on_the_terminal_and_the_page(curate, tmp_path, jsonl):
    hostile = "<script>alert(1)</script> [red]x[/red] \x1b[2J"
    bench = jsonl("bench.jsonl", [{"id": hostile, "text": ITEM}])
    finished = curate(
        "leak-check", jsonl("a.jsonl", [f"{ITEM} {hostile}"]), "--benchmark", bench, "--html", "page.html"
    )
    assert "[red]x[/red]" in finished.stdout and "\x1b" not in finished.stdout
    page = (tmp_path / "page.html").read_text()
    assert "<mark>A ferry leaves" in page and "<script" not in page and "http:" not in page


def test_the_page_replaces_only_a_page(curate, jsonl):
    data, bench = jsonl("a.jsonl", [HOST]), jsonl("bench.jsonl", [ITEM])
    statuses = [
        curate("leak-check", data, "--benchmark", bench, "--html", to).returncode for to in ("a.html", "a.html", data)
    ]
    assert statuses == [0, 0, 2]


def test_embeddings_list_lookalikes_apart_from_leaks(curate, tmp_path, jsonl, monkeypatch):
    monkeypatch.setattr(semantic, "MODEL", str(tiny_model("bert", tmp_path)))
    monkeypatch.setattr(semantic, "SIMILAR", 0.999)
    # Too short for the scan, so only the embeddings can see it.
    items = [{"id": "short", "family": "colours", "text": "yellow box"}, {"id": "long", "family": "sea", "text": ITEM}]
    rows = [record(OTHER, source="minutes"), record("yellow box", source="parcels"), record(ITEM, source="boats")]
    data = jsonl("a.jsonl", [row.to_json() for row in rows])
    arguments = "leak-check", data, "--benchmark", jsonl("bench.jsonl", items), "--semantic"
    review = curate(*arguments, "--json").json["review"]
    assert [(each["row"], each["item"]) for each in review["lookalikes"]] == [(2, "short")]
    nearest = {pair["benchmark_family"]: pair["family"] for pair in reversed(review["families"])}
    assert nearest == {"colours": "parcels", "sea": "boats"}
    assert "For review: 1 row" in curate(*arguments, "--html", "page.html").stdout


def test_a_check_loads_no_torch(jsonl):
    script = (
        "import sys; from curation.leaks import leak_check; leak_check(*sys.argv[1:]); print('torch' in sys.modules)"
    )
    data = jsonl("a.jsonl", [ITEM])
    assert subprocess.check_output([sys.executable, "-c", script, data, data]).strip() == b"False"
