"""Classifies texts with the model in this folder: python predict.py TEXT...  or with one text a line on stdin.

It needs: pip install onnxruntime tokenizers
"""
import hashlib
import json
import math
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

FOLDER = Path(__file__).parent
MANIFEST = json.loads((FOLDER / "tenfold.json").read_text(encoding="utf-8"))
LABELS = MANIFEST["labels"]
BATCH = 16

onnxruntime.disable_telemetry_events()


def checked(name):
    """The path of a file of the model, if the file is as it was exported."""
    path = FOLDER / name
    if hashlib.sha256(path.read_bytes()).hexdigest() != MANIFEST["checksums"][name]:
        raise ValueError(f"{path} is damaged; copy or export the model again")
    return str(path)


class Member:
    def __init__(self, entry):
        self.entry = entry
        self.model = onnxruntime.InferenceSession(checked(entry["model"]))
        self.head = onnxruntime.InferenceSession(checked(entry["head"]))
        self.tokenizer = Tokenizer.from_file(checked(entry["tokenizer"]))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # A text that spells [SEP] stays text.

    def windows(self, text):
        """A long text is read in equal windows, never cut."""
        ids = self.tokenizer.encode(self.entry["gap"] + text.strip(), add_special_tokens=False).ids
        count = max(1, math.ceil(len(ids) / self.entry["window"]))
        size = math.ceil(len(ids) / count)
        start, end = self.entry["marks"]
        return [[start, *self.entry["prompt"], *ids[i * size : (i + 1) * size], end] for i in range(count)]

    def probabilities(self, texts):
        windows = sorted(((row, ids) for row, text in enumerate(texts) for ids in self.windows(text)), key=lambda w: len(w[1]))
        pooled = np.zeros((len(texts), self.head.get_inputs()[0].shape[1]), np.float32)
        for first in range(0, len(windows), BATCH):
            batch = windows[first : first + BATCH]
            ids = np.zeros((len(batch), len(batch[-1][1])), np.int64)
            mask = np.zeros_like(ids)
            for i, (_, window) in enumerate(batch):
                ids[i, : len(window)], mask[i, : len(window)] = window, 1
            (sums,) = self.model.run(["pooled"], {"input_ids": ids, "attention_mask": mask})
            np.add.at(pooled, [row for row, _ in batch], sums)
        return self.head.run(None, {"pooled": pooled})[0]


MEMBERS = [Member(entry) for entry in MANIFEST["onnx"]]


def predict(texts):
    """For each text, its label and the probability of every label."""
    if not texts:
        return []
    shares = np.prod([member.probabilities(texts) ** member.entry["weight"] for member in MEMBERS], axis=0)
    shares /= shares.sum(axis=1, keepdims=True)
    return [
        {"text": text, "label": LABELS[row.argmax()] if text.strip() else None, "probabilities": dict(zip(LABELS, row.tolist()))}
        for text, row in zip(texts, shares)
    ]


if __name__ == "__main__":
    sys.stdin.reconfigure(encoding="utf-8-sig")
    for prediction in predict(sys.argv[1:] or [line.rstrip("\n") for line in sys.stdin]):
        print(json.dumps(prediction))
