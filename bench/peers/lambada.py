"""LAMBADA in tuned PyTorch: python lambada.py JOB.json. It prints one line of JSON.

Batches are sorted by length, logits are computed only where needed, a prompt is read once, and finished rows leave.
It uses whichever of float32 and bfloat16 this processor multiplies faster.
"""
import itertools
import json
import random
import sys
import time

import torch
from peft import LoraConfig, get_peft_model
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from precision import precision

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
began = time.perf_counter()
tokenizer = AutoTokenizer.from_pretrained(job["model"])
stop = tokenizer.eos_token_id
prompts = {label: tokenizer.encode(prompt) for label, prompt in job["prompts"]}
network = AutoModelForCausalLM.from_pretrained(job["model"], dtype=precision, resid_pdrop=0, embd_pdrop=0, attn_pdrop=0)
output_layer = network.lm_head.weight.detach()
adapted = get_peft_model(network, LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", fan_in_fan_out=True))


def padded_batch(lines):
    width = max(len(prompt) + len(text) for prompt, text in lines)
    inputs, targets = torch.full((len(lines), width), stop), torch.full((len(lines), width), -1)
    for row, (prompt, text) in enumerate(lines):
        end = len(prompt) + len(text)
        inputs[row, :end] = torch.tensor(prompt + text)
        targets[row, len(prompt) - 1:end] = torch.tensor(text + [stop])
    return inputs, targets


def fine_tune():
    lines = [(prompts[row["label"]], tokenizer.encode(" " + row["text"])) for row in job["rows"]]
    lines.sort(key=lambda line: len(line[0]) + len(line[1]))
    batches = [padded_batch(lines[first:first + 16]) for first in range(0, len(lines), 16)]
    optimiser = torch.optim.AdamW([each for each in adapted.parameters() if each.requires_grad], 1e-3, fused=True)
    for _ in range(job["epochs"]):
        random.shuffle(batches)
        for inputs, targets in batches:
            scored = targets >= 0
            with torch.autocast("cpu", enabled=precision == torch.bfloat16):
                logits = network.transformer(inputs).last_hidden_state[scored] @ output_layer.T
            torch.nn.functional.cross_entropy(logits.float(), targets[scored]).backward()
            optimiser.step()
            optimiser.zero_grad()


@torch.inference_mode()
def generate(transformer, labels):
    """Pairs of label and text. The labels' prompts are equally long. The last 2% of the rows are cut off."""
    cache = DynamicCache()
    states = transformer(torch.tensor([prompts[label] for label in labels]), past_key_values=cache).last_hidden_state
    prompt_of = torch.arange(len(labels)).repeat_interleave(job["candidates"])
    cache.batch_select_indices(prompt_of)
    states, rows = states[prompt_of, -1], torch.arange(len(prompt_of))
    tokens = torch.full((len(rows), 32), stop)
    for position in range(32):
        best = (states @ output_layer.T).topk(40)
        shares = best.values.float().softmax(-1)
        shares[shares.cumsum(-1) - shares > 0.95] = 0
        drawn = best.indices.gather(1, torch.multinomial(shares, 1)).squeeze(1)
        tokens[rows, position] = drawn
        going = torch.where(drawn != stop)[0]
        if 50 * len(going) <= len(prompt_of):
            break
        cache.batch_select_indices(going)
        rows = rows[going]
        states = transformer(drawn[going].unsqueeze(1), past_key_values=cache).last_hidden_state[:, -1]
    return zip((labels[i] for i in prompt_of), tokenizer.batch_decode(tokens, skip_special_tokens=True))


fine_tune()
tuned = time.perf_counter()
merged = adapted.merge_and_unload().eval().transformer
candidates = []
for _, alike in itertools.groupby(sorted(prompts, key=lambda label: len(prompts[label])), lambda label: len(prompts[label])):
    alike = list(alike)
    for first in range(0, len(alike), 4):
        candidates += generate(merged, alike[first:first + 4])
features = TfidfVectorizer(ngram_range=(1, 2))
judge = LinearSVC().fit(features.fit_transform(row["text"] for row in job["rows"]), [row["label"] for row in job["rows"]])
votes = judge.predict(features.transform(text for _, text in candidates))
agreed = sum(label == vote for (label, _), vote in zip(candidates, votes))
note = f"{precision}, {tuned - began:.0f} s to fine-tune, {time.perf_counter() - tuned:.0f} s after, {agreed} agreed"
print(json.dumps({"note": note}))
