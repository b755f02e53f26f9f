"""The ten public datasets. Each is a declaration and one function from a row to questions."""

from sources.public import agnews, banking77, boolq, dbpedia14, mnli, reviews, trec

DATASETS = {
    dataset.about.name: dataset
    for dataset in (
        agnews.AGNEWS, reviews.AMAZON, banking77.BANKING77, boolq.BOOLQ, dbpedia14.DBPEDIA14, reviews.IMDB, mnli.MNLI,
        reviews.SST5, trec.TREC, reviews.YELP,
    )
}  # fmt: skip
