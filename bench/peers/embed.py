"""sentence-transformers on many texts, at the better of two batch sizes: python embed.py JOB.json"""
import json
import sys
import time

from sentence_transformers import SentenceTransformer

from precision import precision

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
model = SentenceTransformer(job["model"], device="cpu").to(precision)
model.encode(job["texts"][:64])
seconds = []
for size in (32, 128):
    began = time.perf_counter()
    model.encode(job["texts"], prompt=job.get("prompt"), batch_size=size)
    seconds.append(time.perf_counter() - began)
print(json.dumps({"seconds": min(seconds)}))
