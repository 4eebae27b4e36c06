"""SetFit's one-vs-rest on a JSON file of {encoder, iterations, train, test}: python setfit_multi_label.py FILE. It prints one line of JSON."""
import json
import sys
import tempfile
import time

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
names = sorted({label for row in job["train"] for label in row["labels"]})
train = Dataset.from_list(
    [{"text": row["text"], "label": [int(name in row["labels"]) for name in names]} for row in job["train"]]
)

with tempfile.TemporaryDirectory() as scratch:
    start = time.process_time()
    model = SetFitModel.from_pretrained(job["encoder"], multi_target_strategy="one-vs-rest")
    settings = TrainingArguments(num_iterations=job["iterations"], seed=1, output_dir=scratch, save_strategy="no", report_to="none")
    Trainer(model=model, args=settings, train_dataset=train).train()
    seconds = time.process_time() - start


def labels_of(marks):
    return [{"labels": [name for name, mark in zip(names, row) if mark]} for row in marks.tolist()]


texts = [row["text"] for row in job["test"]]
predicted = labels_of(model.predict(texts))
# Its default head gives rare labels to almost no text, so other heads are fitted on the same body.
known, asked = model.encode(list(train["text"])), model.encode(texts)
others = {
    f"with a balanced head, C = {cost}": labels_of(
        OneVsRestClassifier(LogisticRegression(C=cost, class_weight="balanced")).fit(known, list(train["label"])).predict(asked)
    )
    for cost in (1, 10, 100)
}
print(json.dumps({"seconds": seconds, "predicted": predicted, "others": others}))
