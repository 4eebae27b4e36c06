"""Tags sentences with the model in this folder: python predict.py TEXT...  or with one sentence a line on stdin.

Words are separated by spaces, so put spaces around punctuation, or call `predict` with your own list of words.
It needs: pip install onnxruntime tokenizers
"""
import hashlib
import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

FOLDER = Path(__file__).parent
MANIFEST = json.loads((FOLDER / "tenfold.json").read_text(encoding="utf-8"))
(ENTRY,) = MANIFEST["onnx"]
START, END = ENTRY["marks"]


def checked(name):
    """The path of a file of the model, if the file is as it was exported."""
    path = FOLDER / name
    if hashlib.sha256(path.read_bytes()).hexdigest() != MANIFEST["checksums"][name]:
        raise ValueError(f"{path} is damaged; copy or export the model again")
    return str(path)


onnxruntime.disable_telemetry_events()
MODEL = onnxruntime.InferenceSession(checked(ENTRY["model"]))
TOKENIZER = Tokenizer.from_file(checked(ENTRY["tokenizer"]))
TOKENIZER.no_padding()
TOKENIZER.no_truncation()
TOKENIZER.encode_special_tokens = True  # A word that spells [SEP] stays a word.


def windows(lengths):
    """Overlapping runs of words, as (start, end, first kept, end of those kept)."""

    def reach(start):
        return start + max(1, int(np.searchsorted(np.cumsum(lengths[start : start + ENTRY["window"]]), ENTRY["window"], "right")))

    start = done = 0
    while done < len(lengths):
        while reach(start) <= done:
            start += 1
        end = reach(start)
        context = 0 if end == len(lengths) else (end - done) // 6
        yield start, end, done, end - context
        done = end - context
        start = done - context


def best_path(emissions, transitions):
    """Viterbi's algorithm. The last tag stands before and after the sentence."""
    scores, sources = transitions[-1, :-1] + emissions[0][:-1], []
    for emission in emissions[1:]:
        moves = scores[:, None] + transitions[:-1, :-1]
        sources.append(moves.argmax(axis=0))
        scores = moves.max(axis=0) + emission[:-1]
    path = [int((scores + transitions[:-1, -1]).argmax())]
    for source in reversed(sources):
        path.append(int(source[path[-1]]))
    return path[::-1]


def predict(words):
    """A BIO tag for each word."""
    if not words:
        return []
    pieces = [TOKENIZER.encode(f" {word}", add_special_tokens=False).ids[: ENTRY["mostPieces"]] or [END] for word in words]
    lengths, emissions = [len(each) for each in pieces], []
    for start, end, first, last in windows(lengths):
        ids = np.array([[START, *ENTRY["prompt"], *(piece for word in pieces[start:end] for piece in word), END]], np.int64)
        scores, transitions = MODEL.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
        emissions.extend(scores[0, np.cumsum([1 + len(ENTRY["prompt"]), *lengths[start:end]])[first - start : last - start]])
    return [ENTRY["tags"][tag] for tag in best_path(emissions, transitions.astype(np.float64))]


if __name__ == "__main__":
    sys.stdin.reconfigure(encoding="utf-8-sig")
    for line in sys.argv[1:] or sys.stdin:
        print(json.dumps({"words": line.split(), "tags": predict(line.split())}))
