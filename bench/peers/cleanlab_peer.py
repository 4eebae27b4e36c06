"""cleanlab's ranking of rows, from 5-fold logistic regression on given vectors: python cleanlab_peer.py JOB.json

Every fold trains on the labels' names too, as Tenfold does.
"""
import base64
import json
import sys

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
classes = sorted(set(job["rows"]["labels"]))


def numbered(labels):
    return np.array([classes.index(label) for label in labels])


def vectors(part):
    return np.frombuffer(base64.b64decode(part["vectors"]), np.float32).reshape(len(part["labels"]), -1)


def held_out(y):
    x = vectors(job["rows"])
    shares = np.zeros((len(y), len(classes)))
    for train, held in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
        model = LogisticRegression(C=30, max_iter=500)
        model.fit(np.vstack([x[train], vectors(job["names"])]), np.append(y[train], numbered(job["names"]["labels"])))
        shares[np.ix_(held, model.classes_)] = model.predict_proba(x[held])
    return shares


def rankings(y):
    shares = held_out(y)
    methods = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
    return {method: np.argsort(get_label_quality_scores(y, shares, method=method)).tolist() for method in methods}


clean = numbered(job["rows"]["labels"])
listed = int(find_label_issues(clean, held_out(clean), n_jobs=1).sum())
print(json.dumps({"clean": listed, "cases": [rankings(numbered(labels)) for labels in job["cases"]]}))
