"""Rasa's default pipeline on a JSON file of {train, test}: python rasa_peer.py FILE. It prints one line of JSON."""
import asyncio
import json
import os
import sys
import tempfile
import time

os.environ["RASA_TELEMETRY_ENABLED"] = "false"

from rasa.core.agent import Agent
from rasa.model_training import train_nlu

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)


def example(row):
    entities = [
        {
            "start": span["start"],
            "end": span["end"],
            "entity": span["type"],
            "value": span.get("value", row["text"][span["start"] : span["end"]]),
        }
        for span in row["spans"]
    ]
    return {"text": row["text"], "intent": row["label"], "entities": entities}


async def prediction(agent, row):
    parsed = await agent.parse_message(row["text"])
    # As in `rasa test`, a fallback counts as the intent that it took the place of.
    label = next(each["name"] for each in parsed["intent_ranking"] if each["name"] != "nlu_fallback")
    spans = [{"start": each["start"], "end": each["end"], "type": each["entity"]} for each in parsed["entities"]]
    return {"label": label, "spans": spans}


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    with open("nlu.json", "w", encoding="utf-8") as file:
        json.dump({"rasa_nlu_data": {"common_examples": [example(row) for row in job["train"]]}}, file)
    with open("config.yml", "w", encoding="utf-8") as file:
        file.write("recipe: default.v1\nassistant_id: bench\nlanguage: en\npipeline: null\n")
    start = time.process_time()
    model = train_nlu("config.yml", "nlu.json", "models")
    seconds = time.process_time() - start
    agent = Agent.load(model)
    predicted = [asyncio.run(prediction(agent, row)) for row in job["test"]]
print(json.dumps({"seconds": seconds, "predicted": predicted}))
