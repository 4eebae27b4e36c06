"""The picks of small-text's strategies, with logistic regression on given vectors: python small_text_peer.py JOB.json"""
import base64
import json
import sys

import numpy as np
import small_text as st
from sklearn.linear_model import LogisticRegression

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
labels = job["start"]["labels"] + job["pool"]["labels"]
raw = base64.b64decode(job["start"]["vectors"]) + base64.b64decode(job["pool"]["vectors"])
x = np.frombuffer(raw, np.float32).reshape(len(labels), -1).copy()
classes, y = np.unique(labels, return_inverse=True)
data = st.SklearnDataset(x, y, target_labels=np.arange(len(classes)))
first = len(job["start"]["labels"])


class Classifier(st.SklearnClassifier):
    def embed(self, dataset, return_proba=False, **_):
        return (dataset.x, self.predict_proba(dataset)) if return_proba else dataset.x


picks = {}
for strategy in (
    st.BreakingTies(),
    st.LeastConfidence(),
    st.PredictionEntropy(),
    st.EmbeddingKMeans(),
    st.ContrastiveActiveLearning(pbar=None),
    st.GreedyCoreset(),
):
    np.random.seed(job["seed"])
    labelled = np.arange(first)
    for size in job["rounds"]:
        classifier = Classifier(LogisticRegression(C=30, max_iter=500), len(classes))
        classifier.fit(data[labelled])
        rest = np.setdiff1d(np.arange(len(y)), labelled)
        labelled = np.append(labelled, strategy.query(classifier, data, rest, labelled, y[labelled], n=size))
    picks[type(strategy).__name__] = (labelled[first:] - first).tolist()
print(json.dumps(picks))
