"""The accuracy of scikit-learn's LinearSVC on the user's rows, and then with the added ones, unweighted."""
import json
import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

FEATURES = {
    "words": lambda: TfidfVectorizer(),
    "word 1-2-grams": lambda: TfidfVectorizer(ngram_range=(1, 2)),
    "word 1-2-grams and character 2-5-grams": lambda: make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    ),
}


def accuracy(features, rows):
    model = make_pipeline(features(), LinearSVC()).fit(column(rows, "text"), column(rows, "label"))
    return 100 * accuracy_score(column(job["test"], "label"), model.predict(column(job["test"], "text")))


def column(rows, name):
    return [row[name] for row in rows]


with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
files = [job["own"], job["own"] + job["added"]]
print(json.dumps({name: [accuracy(features, rows) for rows in files] for name, features in FEATURES.items()}))
