"""SetFit on a JSON file of {encoder, train, test}: python setfit_peer.py FILE. It prints one line of JSON."""
import json
import sys
import tempfile
import time

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
train = Dataset.from_list([{"text": row["text"], "label": row["label"]} for row in job["train"]])

with tempfile.TemporaryDirectory() as scratch:
    start = time.perf_counter()
    model = SetFitModel.from_pretrained(job["encoder"])
    settings = TrainingArguments(num_iterations=20, seed=1, output_dir=scratch, save_strategy="no", report_to="none")
    Trainer(model=model, args=settings, train_dataset=train).train()
    seconds = time.perf_counter() - start

predicted = model.predict([row["text"] for row in job["test"]])
print(json.dumps({"seconds": seconds, "predicted": [str(label) for label in predicted]}))
