"""sentence-transformers on many texts, with the best of its back ends and of two batch sizes: python embed.py JOB.json"""
import json
import os
import sys
import time

from onnxruntime import SessionOptions
from sentence_transformers import SentenceTransformer

from precision import precision

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)

options = SessionOptions()
options.intra_op_num_threads = len(os.sched_getaffinity(0))
models = {
    str(precision): SentenceTransformer(job["model"], device="cpu").to(precision),
    "ONNX": SentenceTransformer(
        job["model"], device="cpu", backend="onnx", model_kwargs={"export": True, "session_options": options}
    ),
}
seconds = {}
for name, model in models.items():
    model.encode(job["texts"][:64])
    for size in (32, 128):
        began = time.perf_counter()
        model.encode(job["texts"], prompt=job.get("prompt"), batch_size=size)
        seconds[f"{name}, {size} a batch"] = time.perf_counter() - began
best = min(seconds, key=seconds.get)
print(json.dumps({"seconds": seconds[best], "note": best}))
