"""The training of `prototype` or `bert-crf` in PyTorch: python encoder.py JOB.json

It takes the very batches that Tenfold trained on, laid end to end under a block mask, which is faster than padding.
"""
import json
import sys
import time

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.functional import cross_entropy, dropout, normalize
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel

from precision import precision

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
began = time.perf_counter()
config = AutoConfig.from_pretrained(job["model"])
config.update({name: 0.0 for name in config.to_dict() if "dropout" in name})
encoder = AutoModel.from_pretrained(job["model"], config=config, dtype=precision)
head = torch.nn.Linear(config.hidden_size, job["outputs"])
moves = torch.zeros(job["outputs"], job["outputs"], requires_grad=True)


def states_of(sequences):
    lengths = torch.tensor([len(each) for each in sequences])
    owner = torch.arange(len(sequences)).repeat_interleave(lengths)
    mask = torch.zeros(len(owner), len(owner), dtype=precision).masked_fill(owner[:, None] != owner, -1e9)
    with torch.autocast("cpu", enabled=precision == torch.bfloat16):
        states = encoder(
            input_ids=torch.tensor([sum(sequences, [])]),
            position_ids=torch.cat([torch.arange(length) for length in lengths])[None],
            attention_mask=mask[None, None],
        ).last_hidden_state[0]
    return states.float().split(lengths.tolist())


def prototype_loss(states):
    logits = 20 * normalize(torch.stack([each.sum(0) for each in states])) @ normalize(head.weight).T
    return cross_entropy(logits, torch.arange(len(states)) % job["outputs"])


def crf_loss(states):
    """The labels are arbitrary, as they do not change the time. Words are taken as four in five pieces."""
    words = [head(dropout(each[1:1 + max(1, (len(each) - 2) * 4 // 5)], 0.2)) for each in states]
    emissions, lengths = pad_sequence(words), torch.tensor([len(each) for each in words])
    alpha = emissions[0]
    for position in range(1, len(emissions)):
        reached = torch.logsumexp(alpha[:, :, None] + moves, 1) + emissions[position]
        alpha = torch.where((position < lengths)[:, None], reached, alpha)
    return (alpha.logsumexp(1).sum() - emissions[:, :, 0].sum() - moves[0, 0] * (lengths - 1).sum()) / lengths.sum()


@torch.no_grad()
def read(batches):
    for batch in batches:
        states_of(batch)


read(job["before"])
adapted = get_peft_model(encoder, LoraConfig(r=16, lora_alpha=32, target_modules="all-linear"))
parameters = [each for each in [*encoder.parameters(), *head.parameters(), moves] if each.requires_grad]
optimiser = torch.optim.AdamW(parameters, 1e-3, fused=True)
for batch in job["batches"]:
    (crf_loss if job["crf"] else prototype_loss)(states_of(batch)).backward()
    torch.nn.utils.clip_grad_norm_(parameters, 1)
    optimiser.step()
    optimiser.zero_grad()
adapted.merge_and_unload()
read(job["after"])
print(json.dumps({"seconds": time.perf_counter() - began}))
