"""Predicts with the model in this folder: python predict.py TEXT...  or with one text a line on stdin.

It needs: pip install onnxruntime tokenizers
From a program: from predict import predict
"""
import hashlib
import json
import re
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
MANIFEST = json.loads((FOLDER / "tenfold.json").read_text(encoding="utf-8"))
LABELS = MANIFEST["labels"]
TAGS = MANIFEST["tags"]

# A reader takes a member of the manifest. It returns a function from rows to a dict of scores for each row.
READERS = {}
# A head takes a row, its scores, a scaling and a threshold. It returns its part of the prediction.
HEADS = {}


def checked(name):
    """The path of a file of the model, if the file is as it was exported."""
    digest = hashlib.sha256()
    with open(FOLDER / name, "rb") as file:
        while chunk := file.read(2**20):
            digest.update(chunk)
    if digest.hexdigest() != MANIFEST["checksums"][name]:
        raise ValueError(f"{FOLDER / name} is damaged; copy or export the model again")
    return FOLDER / name


# Python's re has no Unicode properties, so the export spells them out.
PATTERNS = {name: re.compile(source) for name, source in json.loads(checked("patterns.json").read_bytes()).items()}


def trimmed(text):
    start = 0
    end = len(text)
    while start < end and PATTERNS["space"].match(text, start):
        start += 1
    while start < end and PATTERNS["space"].match(text, end - 1):
        end -= 1
    return text[start:end]


def utf16(text):
    return text.encode("utf-16-le", "surrogatepass")


def short_hash(units):
    """64 bits in hexadecimal, of a text in UTF-16: FNV-1a, and the same with another multiplier."""
    high = low = 0x811C9DC5
    for first, second in zip(units[::2], units[1::2]):
        unit = first | second << 8
        high = (high ^ unit) * 0x01000193 & 0xFFFFFFFF
        low = (low ^ unit) * 0x5BD1E995 & 0xFFFFFFFF
    return f"{high:08x}{low:08x}"


def tokens_of(row):
    """The start and end of each word and mark."""
    if "tokens" in row:
        return [(token["start"], token["end"]) for token in row["tokens"]]
    return [found.span() for found in PATTERNS["token"].finditer(row["text"])]


def words_of(row):
    return [row["text"][start:end] for start, end in tokens_of(row)]


def read_tensors(name):
    """A function that gives a tensor of a safetensors file, and the JSON that was saved with them."""
    content = checked(name).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])

    def tensor(key):
        entry = header[key]
        first, last = entry["data_offsets"]
        values = np.frombuffer(content[start + first : start + last], {"F32": "<f4", "I8": "i1"}[entry["dtype"]])
        values = values.reshape(entry["shape"])
        return values * tensor(f"{key}.scales")[:, None] if entry["dtype"] == "I8" else values

    return tensor, json.loads(header["__metadata__"]["info"])


def within_scope(row, scores, shares):
    """Each label's probability times that of being in scope, and whether the text should get no label."""
    scope = MANIFEST.get("calibration", {}).get("scope")
    if not scope:
        return shares, row["isFar"]
    best = int(np.argmax(scores["logits"]))
    top = np.clip(shares[best], 1 / (1 + np.exp(9)), 1 / (1 + np.exp(-9)))
    odds = scope["closeness"] * scores.get("closeness", 0) + scope["odds"] * np.log(top / (1 - top)) + scope["intercept"]
    in_scope = 1 / (1 + np.exp(-odds - (scope["byLabel"][best] if "byLabel" in scope else 0)))
    return in_scope * shares, row["isFar"] or (not row["hasThreshold"] and in_scope * top < 1 - in_scope)
