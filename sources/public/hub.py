"""Each split of a public dataset as a Parquet file: from the data folder, the cache or the Hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from sources.errors import CurateError
from sources.io.hub import hub_errors
from sources.io.offline import PATIENCE, WAYS_OUT, cache_folder
from sources.io.output import whole_file
from sources.io.retries import retrying
from sources.public.dataset import Dataset


def split_file(dataset: Dataset, split: str, data_dir: Path | None) -> Path:
    name = dataset.about.name
    if data_dir is not None:
        file = data_dir / in_data_folder(dataset, split)
        if not file.is_file():
            raise CurateError(f"{file} is missing. Add it with `curate fetch --families {name} --data-dir {data_dir}`.")
        return file
    file = cache_folder() / name / str(dataset.about.revision) / f"{split}.parquet"
    if not file.is_file():
        _download(dataset, split, file)
    return file


def in_data_folder(dataset: Dataset, split: str) -> Path:
    return Path("sources", dataset.about.name, f"{split}.parquet")


def _download(dataset: Dataset, split: str, file: Path) -> None:
    from huggingface_hub import HfApi

    repo, revision = dataset.about.origin, dataset.about.revision
    with hub_errors(repo, WAYS_OUT):
        # Asked first since `datasets` retries for minutes, and then settles for any revision in its cache.
        retrying(lambda: HfApi().dataset_info(repo, revision=revision, timeout=PATIENCE))
        import datasets
    with _without_bars(datasets):
        with hub_errors(repo, WAYS_OUT):
            loaded = retrying(lambda: datasets.load_dataset(repo, revision=revision, split=split))
        with whole_file(file) as partial:
            loaded.to_parquet(partial)


@contextmanager
def _without_bars(datasets: ModuleType) -> Iterator[None]:
    were_shown = not datasets.are_progress_bars_disabled()
    if were_shown:
        datasets.disable_progress_bars()
    try:
        yield
    finally:
        if were_shown:
            datasets.enable_progress_bars()
