"""python linear_svc.py TEST.csv AUGMENTED.csv...: what the added rows do for scikit-learn's LinearSVC, unweighted."""
import csv
import json
import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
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


def scores(features, rows):
    texts, gold = zip(*test)
    predicted = make_pipeline(features(), LinearSVC()).fit(*zip(*rows)).predict(texts)
    return 100 * accuracy_score(gold, predicted), 100 * f1_score(gold, predicted, average="macro")


def own_rows(path):
    """Added rows come last."""
    with open(f"{path}.provenance.json", encoding="utf-8") as file:
        return read(path)[: -len(json.load(file)["rows"])]


test, paths = read(sys.argv[1]), sys.argv[2:]
for name, features in FEATURES.items():
    before, after = (np.mean([scores(features, rows(path)) for path in paths], axis=0) for rows in (own_rows, read))
    print(f"{name}: accuracy {before[0]:.1f} to {after[0]:.1f}, macro-F1 {before[1]:.1f} to {after[1]:.1f}")
