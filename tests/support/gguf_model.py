"""A tiny chat model in llama.cpp's format, converted once from its publisher's weights."""

import json
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

from agent_core.store.programs import cache_folder, exclusively

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
ARCHITECTURE = gguf.MODEL_ARCH.LLAMA


def gguf_model():
    """The path of the GGUF file. The first call downloads 270 MB."""
    model = cache_folder() / "smollm2-135m-instruct-f32.gguf"
    model.parent.mkdir(parents=True, exist_ok=True)
    with exclusively(model.with_suffix(".lock")):
        if not model.exists():
            partial = model.with_suffix(".partial")
            _convert(partial)
            partial.replace(model)
    return model


def _download(name):
    return Path(hf_hub_download(REPOSITORY, name))


def _convert(target):
    config = json.loads(_download("config.json").read_bytes())
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    _add_dimensions(writer, config)
    _add_tokenizer(writer, config)
    _add_weights(writer, config)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _add_dimensions(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, config):
    tokenizer = json.loads(_download("tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer, config):
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in _read_safetensors(_download("model.safetensors")):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            tensor = _interleave_halves(tensor, head_size)
        # Left as float32: conda-forge's x86 build converts float16 in software, which is much slower.
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor)


def _interleave_halves(matrix, head_size):
    # These weights rotate row i of a head with row i + head_size / 2; llama.cpp rotates neighbours.
    order = np.arange(len(matrix)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
    return matrix[order.ravel()]


def _read_safetensors(path):
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        data_start = file.tell()
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} in {REPOSITORY} is {entry['dtype']}, not BF16.")
            start, end = entry["data_offsets"]
            file.seek(data_start + start)
            # numpy has no bfloat16, but one is just the upper half of a float32.
            bits = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32) << 16
            yield name, bits.view(np.float32).reshape(entry["shape"])
