"""Writes a Llama with a byte-level tokenizer, such as SmolLM2, as Q8_0 for llama.cpp: python to_gguf.py FOLDER FILE"""
import json
import sys
from pathlib import Path

import gguf
from safetensors.torch import load_file

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
pieces = tokenizer["model"]
special = {token["id"] for token in tokenizer["added_tokens"]}
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(sys.argv[2], "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(sorted(pieces["vocab"], key=pieces["vocab"].get))
writer.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(pieces["vocab"]))])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in pieces["merges"]])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
Q8 = gguf.GGMLQuantizationType.Q8_0
for name, tensor in load_file(folder / "model.safetensors").items():
    weight = tensor.float().numpy()
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp turns neighbouring channels, where transformers turns the two halves of a head.
        weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
    target = names.get_name(name, try_suffixes=(".weight",))
    if weight.ndim == 1:
        writer.add_tensor(target, weight)
    else:
        writer.add_tensor(target, gguf.quantize(weight, Q8), raw_dtype=Q8)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
