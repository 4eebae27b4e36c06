"""python linear_svc.py TEST.csv AUGMENTED.csv...: what the added rows do for scikit-learn's LinearSVC, unweighted."""
import csv
import json
import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

FEATURES = {
    "words": lambda: TfidfVectorizer(),
    "word 1-2-grams": lambda: TfidfVectorizer(ngram_range=(1, 2)),
    "and character 2-5-grams": lambda: make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    ),
}


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def accuracy(features, rows):
    return 100 * make_pipeline(features(), LinearSVC()).fit(*zip(*rows)).score(*zip(*test))


def own_rows(path):
    """Added rows come last."""
    with open(f"{path}.provenance.json", encoding="utf-8") as file:
        return read(path)[: -len(json.load(file)["rows"])]


test, paths = read(sys.argv[1]), sys.argv[2:]
for name, features in FEATURES.items():
    before, after = (sum(accuracy(features, rows(path)) for path in paths) / len(paths) for rows in (own_rows, read))
    print(f"{name}: {before:.1f} on your rows, {after:.1f} on the augmented file ({after - before:+.1f})")
