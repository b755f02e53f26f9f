"""`review` beside cleanlab at finding wrong labels, as a Markdown table.

python benchmarks/review_labels.py [banking77 trec ...] [--seed N]

Needs `pip install cleanlab`, and CURATE_DATA_DIR. Both get the same MiniLM vectors. cleanlab gets five-fold
probabilities from logistic regression, and each of its cells is its best over three strengths of regularisation, and
over its three scores or four filters. `review` has its defaults. The sets' own wrong labels count as false alarms.
"""

import argparse
import time

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from noisy_labels import KINDS, frame, spoiled, table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import curation
from curation.embeddings.store import Embeddings

STRENGTHS = (1, 10, 100)
SCORES = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
FILTERS = ("prune_by_noise_rate", "prune_by_class", "both", "confident_learning")


def with_cleanlab(vectors: np.ndarray, labels: np.ndarray, wrong: np.ndarray) -> tuple[float, float]:
    precisions, f1s, folds = [], [], StratifiedKFold(5, shuffle=True, random_state=0)
    for strength in STRENGTHS:
        regression = LogisticRegression(C=strength, max_iter=300)
        predicted = cross_val_predict(regression, vectors, labels, cv=folds, method="predict_proba")
        qualities = (get_label_quality_scores(labels, predicted, method=method) for method in SCORES)
        precisions += [average_precision_score(wrong, -quality) for quality in qualities]
        f1s += [f1_score(wrong, find_label_issues(labels, predicted, filter_by=by, n_jobs=1)) for by in FILTERS]
    return max(precisions), max(f1s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["banking77", "trec"])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Set | Wrong label | AP: cleanlab | `review` | F1: cleanlab | `review` | Fewer mistakes | CPU seconds |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name in arguments.sets:
        texts, true, names = table(name)
        vectors = Embeddings().of(texts)
        for kind in arguments.kinds:
            labels = spoiled(true, vectors, kind, arguments.seed)
            wrong, started = labels != true, time.process_time()
            rows = curation.review(frame(texts, labels, names)).rows
            ours = time.process_time() - started
            precision = average_precision_score(wrong, [row.score for row in rows])
            f1 = f1_score(wrong, [row.flagged for row in rows])
            started = time.process_time()
            their_precision, their_f1 = with_cleanlab(vectors, labels, wrong)
            theirs = (time.process_time() - started) / len(STRENGTHS)
            print(
                f"| {name} | {KINDS[kind]} | {their_precision:.3f} | {precision:.3f} | {their_f1:.2f} | {f1:.2f} | "
                f"{1 - (1 - f1) / (1 - their_f1):.0%} | {theirs:.1f}, {ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
