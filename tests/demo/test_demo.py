from tests.records import read_lines
from tests.tiny_models import tiny_model


def test_the_demo_catches_its_planted_leaks_and_compares_two_mixes(curate, tmp_path):
    done = curate("demo", "--model", tiny_model("bert", tmp_path / "model"), "--budget", 8)
    assert done.returncode == 0, done.stderr
    demo = tmp_path / "curated/demo"
    removed = [(leak["row"], leak["item"]) for leak in read_lines(demo / "easy/removed.curate.jsonl")]
    assert removed == [(101, "sample-02"), (102, "sample-07")]
    assert (demo / "easy/train.jsonl").read_bytes() == (demo / "easy-built/train.jsonl").read_bytes()
    assert "easy against hard" in done.stdout or "than hard" in done.stdout
