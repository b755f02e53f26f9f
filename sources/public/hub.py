"""Each split of a public dataset as a Parquet file: from the data folder, the cache or the Hub."""

from pathlib import Path

from sources.errors import CurateError, first_line
from sources.io.offline import PATIENCE, WAYS_OUT, cache_folder
from sources.io.output import whole_file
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
    try:
        # Asked first since `datasets` retries for minutes, and then settles for any revision in its cache.
        HfApi().dataset_info(repo, revision=revision, timeout=PATIENCE)
        import datasets

        loaded = datasets.load_dataset(repo, revision=revision, split=split)
    except Exception as error:  # The clients raise their own errors, their HTTP library's and OSError.
        raise CurateError(f"{repo} did not download ({first_line(error)}). {WAYS_OUT}") from None
    with whole_file(file) as partial:
        loaded.to_parquet(partial)
