"""sentence-transformers behind FastAPI, as its users write it: python fastapi_peer.py PORT CLASSES ENCODER...

The head is one product for each encoder, with random class vectors, as only the time counts.
"""
import sys

import numpy as np
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sentence_transformers import SentenceTransformer

port, classes, *names = sys.argv[1:]
encoders = [SentenceTransformer(name, device="cpu") for name in names]
heads = [np.random.randn(len(encoder.encode("a text")), int(classes)) for encoder in encoders]
app = FastAPI()


class Request(BaseModel):
    texts: list[str]


@app.post("/predict")
def predict(request: Request):
    logits = sum(encoder.encode(request.texts, normalize_embeddings=True) @ head for encoder, head in zip(encoders, heads))
    odds = np.exp(logits)
    return {"predictions": (odds / odds.sum(axis=1, keepdims=True)).tolist()}


uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="warning")
