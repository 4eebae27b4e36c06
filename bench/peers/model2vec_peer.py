"""Model2Vec on a JSON file of {encoder, train, test}: python model2vec_peer.py FILE. It prints one line of JSON.

It distils the encoder with its defaults, and fits scikit-learn's logistic regression with the C of `embedding`.
"""
import json
import os
import sys
import time

os.environ["TOKENIZERS_PARALLELISM"] = "false"
from model2vec.distill import distill
from sklearn.linear_model import LogisticRegression

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
model = distill(job["encoder"], device="cpu")


def vectors(rows):
    return model.encode([row["text"] for row in rows], use_multiprocessing=False)


head = LogisticRegression(C=30, max_iter=1000).fit(vectors(job["train"]), [row["label"] for row in job["train"]])
start = time.process_time()
predicted = head.predict(vectors(job["test"])).tolist()
print(json.dumps({"seconds": time.process_time() - start, "megabytes": model.embedding.nbytes / 1e6, "predicted": predicted}))
