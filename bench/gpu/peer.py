"""Prints the median milliseconds of a step of one of main.ts's jobs, in float32 on PyTorch's accelerator."""
import json
import statistics
import sys
import time

import torch
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM
from transformers.pytorch_utils import Conv1D

job = json.loads(sys.argv[1])
device = torch.accelerator.current_accelerator() or sys.exit("PyTorch finds no accelerator.")
config = AutoConfig.for_model(**job["config"])
ids = torch.randint(97, (job["sequences"], job["tokens"]), device=device)


def adapt(layer):
    """LoRA of rank 16."""
    inputs, outputs = layer.weight.shape if isinstance(layer, Conv1D) else layer.weight.shape[::-1]
    down = (torch.randn(inputs, 16, device=device) / inputs**0.5).requires_grad_()
    up = torch.zeros(16, outputs, device=device, requires_grad=True)
    layer.register_forward_hook(lambda _, given, result: result + given[0] @ down @ up)
    return [down, up]


def training():
    model = AutoModel.from_config(config).to(device).eval().requires_grad_(False)
    layers = [layer for name, layer in model.named_modules() if isinstance(layer, (torch.nn.Linear, Conv1D)) and "pooler" not in name]
    parameters = [each for layer in layers for each in adapt(layer)]
    optimiser = torch.optim.AdamW(parameters, lr=1e-3)
    words = model.get_input_embeddings().weight[: job["vocabulary"]]
    while True:
        states = model(ids).last_hidden_state
        logits = states[:, 0] if job["kind"] == "encoder" else states.flatten(0, 1) @ words.T
        loss = torch.nn.functional.cross_entropy(logits, ids.flatten()[: len(logits)])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
        yield loss.item()


@torch.no_grad()
def sampling():
    model = AutoModelForCausalLM.from_config(config).to(device).eval()
    latest = ids
    cache = None
    while True:
        result = model(latest, past_key_values=cache, use_cache=True, logits_to_keep=1)
        cache = result.past_key_values
        top = result.logits[:, -1].topk(40)
        latest = top.indices.gather(1, top.values.softmax(-1).multinomial(1))
        yield latest.tolist()


steps = sampling() if job["kind"] == "sampling" else training()
times = []
for _ in range(job["steps"]):
    start = time.perf_counter()
    next(steps)
    times.append(1000 * (time.perf_counter() - start))
print(statistics.median(times))
