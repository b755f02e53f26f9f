import errno
import json
import shutil
from pathlib import Path

import pytest

from curation import defaults
from curation.api.ablate import ablate
from curation.api.train_probe import train_probe
from curation.studies.finished import open_study
from curation.studies.store import open_store
from sources.errors import CurateError
from tests.studies.mixes import FLAGS, QUICK, rows, write_mix

RESULT = defaults.STUDY / "train-probe" / "study.json"


@pytest.fixture
def mixes(trainer):
    return [write_mix("a", rows("x", 40)), write_mix("b", rows("x", 40, start=40))]


def test_a_finished_study_trains_nothing_again_wherever_it_is_moved(trainer, mixes):
    first = train_probe(mixes, **QUICK)
    again = train_probe(mixes, out=shutil.move(defaults.STUDY, "moved"), **QUICK)
    assert (len(trainer.jobs), again.runs_trained, again.runs_reused) == (6, 0, 6)
    assert again.comparisons == first.comparisons


def test_ctrl_c_keeps_finished_runs_and_the_earlier_result(trainer, mixes, curate):
    train_probe(mixes, seeds=1, **QUICK)
    earlier, trainer.fail_after = RESULT.read_bytes(), 4
    done = curate("train-probe", *mixes, *FLAGS)
    assert done.returncode == 130 and "Traceback" not in done.stderr
    assert RESULT.read_bytes() == earlier
    trainer.fail_after = None
    resumed = train_probe(mixes, **QUICK)
    assert (resumed.runs_trained, resumed.runs_reused) == (2, 4)
    assert resumed.comparisons == train_probe(mixes, out="fresh", **QUICK).comparisons


@pytest.mark.parametrize("name", ["store.json", "predictions.parquet", "run.json", ".curate.json", "study.json"])
def test_after_a_full_disk_running_again_finishes_the_job(trainer, mixes, curate, monkeypatch, name):
    write = Path.write_bytes

    def half(path, content):
        if path.name != name:
            return write(path, content)
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(Path, "write_bytes", half)
        done = curate("train-probe", *mixes, *FLAGS)
    assert done.returncode == 2 and "No space left" in done.stderr and not RESULT.exists()
    assert train_probe(mixes, **QUICK).comparisons == train_probe(mixes, out="fresh", **QUICK).comparisons


@pytest.mark.parametrize("change", [{"model": "other"}, {"layer": 2}, {"budget": 39}])
def test_changed_settings_never_reuse_a_run(trainer, mixes, change):
    train_probe(mixes[0], **QUICK)
    assert train_probe(mixes[0], **QUICK, **change).runs_reused == 0


def test_one_changed_label_never_reuses_a_run(trainer, mixes):
    train_probe(mixes[0], **QUICK)
    train = mixes[0] / "train.jsonl"
    train.write_text(train.read_text().replace('"label":"a"', '"label":"b"', 1))
    assert train_probe(mixes[0], **QUICK).runs_reused == 0


def test_a_new_evaluation_set_scores_old_probes_without_training_them(trainer, mixes):
    train_probe(mixes, **QUICK)
    wider = [*mixes, write_mix("c", rows("y", 40))]
    result = train_probe(wider, **QUICK)
    assert (result.runs_trained, result.runs_reused) == (3, 6)
    assert result.comparisons == train_probe(wider, out="fresh", **QUICK).comparisons


@pytest.mark.parametrize("name", ["predictions.parquet", "probe.json", ".curate.json"])
def test_a_damaged_run_is_done_again(trainer, mixes, name):
    first = train_probe(mixes, **QUICK)
    file = defaults.STUDY / first.mixes[0].runs[1].folder / name
    file.write_bytes(file.read_bytes()[:-9])
    again = train_probe(mixes, **QUICK)
    assert again.runs_trained == 1
    assert again.comparisons == first.comparisons


def test_a_second_study_on_one_folder_is_refused(trainer, mixes):
    with open_store(defaults.STUDY), pytest.raises(CurateError, match="Another study is running"):
        train_probe(mixes, **QUICK)


@pytest.mark.parametrize("out", ["notes", "notes/store.json", "a", "."])
def test_out_never_touches_what_is_not_a_study(trainer, mixes, out):
    Path("notes").mkdir()
    Path("notes/store.json").write_text('{"format_version": 1}')
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    with pytest.raises(CurateError):
        train_probe(mixes, out=out, **QUICK)
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_users_file_among_the_results_stops_the_study_before_it_trains(trainer, mixes):
    train_probe(mixes[0], **QUICK)
    RESULT.with_name("mine.txt").write_text("keep")
    with pytest.raises(CurateError, match=r"mine\.txt"):
        train_probe(mixes, **QUICK)
    assert len(trainer.jobs) == 1


def test_a_newer_format_is_refused(trainer, mixes):
    train_probe(mixes[0], **QUICK)
    for file in (RESULT, defaults.STUDY / "store.json"):
        file.write_text(json.dumps({"format_version": 2}))
    for use in (lambda: train_probe(mixes[0], **QUICK), lambda: open_study(defaults.STUDY)):
        with pytest.raises(CurateError, match="format version 2"):
            use()


def test_a_study_folder_opens_on_its_latest_result_and_best_mix(trainer):
    mixes = write_mix("noisy", rows("x", 200, scrambled=True)), write_mix("clean", rows("x", 200))
    ablate(mixes[0], curve=True, seeds=1, **QUICK)
    result = train_probe(mixes, **QUICK)
    study = open_study(defaults.STUDY)
    assert study.result == result
    assert study.mix().name == "clean"
    assert all((folder / "probe.json").is_file() for folder in study.probes(study.mix()).values())
    assert open_study(defaults.STUDY / "ablate").result.curve
    with pytest.raises(CurateError, match="Its mixes are: noisy, clean"):
        study.mix("other")
