"""fastText on a JSON file of {train, test}: python fasttext_peer.py FILE. It prints one line of JSON.

The preparation and the settings are those of the multi-label part of fastText's tutorial. Those were chosen for 12,000
rows, so it also trains for longer and with other thresholds, and each setting's predictions are under `others`.
"""
import json
import re
import sys
import tempfile
import time

import fasttext

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
PREFIX = "__label__"


def prepared(row):
    return " ".join(re.sub(r"([.!?,'/()])", r" \1 ", row["text"]).lower().split())


def trained(epochs):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
        for row in job["train"]:
            print(*(PREFIX + label for label in row["labels"]), prepared(row), file=lines)
        lines.flush()
        settings = {"lr": 0.5, "wordNgrams": 2, "bucket": 200_000, "dim": 50, "loss": "ova"}
        return fasttext.train_supervised(lines.name, epoch=epochs, thread=1, verbose=0, **settings)


def predictions(model, threshold):
    found, _ = model.predict([prepared(row) for row in job["test"]], k=-1, threshold=threshold)
    return [{"labels": [label.removeprefix(PREFIX) for label in labels]} for labels in found]


start = time.process_time()
models = {25: trained(25)}
seconds = time.process_time() - start
models[200] = trained(200)
others = {
    f"{epochs} epochs, threshold {threshold}": predictions(model, threshold)
    for epochs, model in models.items()
    for threshold in (0.02, 0.05, 0.1, 0.2, 0.5)
}
print(json.dumps({"seconds": seconds, "predicted": predictions(models[25], 0.5), "others": others}))
