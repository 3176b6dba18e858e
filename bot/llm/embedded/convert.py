"""Turns a Llama-family model, or SmolLM3, in safetensors form into the GGUF file that llama.cpp loads."""

import json
from contextlib import closing
from pathlib import Path

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from huggingface_hub.utils.tqdm import tqdm
from numpy.typing import NDArray

from bot.core.records import Json

Weights = NDArray[np.float32]
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_STORED_AS = {
    "F32": gguf.GGMLQuantizationType.F32,
    "F16": gguf.GGMLQuantizationType.F16,
    "BF16": gguf.GGMLQuantizationType.BF16,
}
_LLAMA_3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
    r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def check(folder: Path) -> None:
    """Raises ValueError for a model that would be converted wrongly. Needs only the JSON files, not the weights."""
    config = _read(folder / "config.json")
    if config.get("model_type") not in _ARCHITECTURES or "quantization_config" in config:
        raise ValueError("only unquantised Llama-family weights can be converted")
    if _rope(config).get("rope_type", "default") != "default" or config.get("no_rope_layer_interval", 4) != 4:
        raise ValueError("its kind of position encoding cannot be converted")
    _pre_tokenizer(_read(folder / "tokenizer.json"))


def convert(folder: Path, target: Path) -> None:
    config = _read(folder / "config.json")
    names = gguf.get_tensor_name_map(_ARCHITECTURES[config["model_type"]], config["num_hidden_layers"])
    tensors: dict[str, LocalTensor] = {}
    for file in sorted(folder.glob("model*.safetensors")):
        for name, tensor in SafetensorsLocal(file).tensors.items():
            renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
            if not renamed or tensor.dtype not in _STORED_AS:
                raise ValueError(f"its tensor {name} cannot be converted")
            tensors[renamed] = tensor
    heads = {"attn_q": config["num_attention_heads"], "attn_k": _key_heads(config)}
    with closing(gguf.GGUFWriter(target, config["model_type"])) as writer:
        _add_sizes(writer, config)
        _add_tokenizer(writer, folder, config["vocab_size"])
        if config["model_type"] == "smollm3":
            writer.add_add_bos_token(False)  # Its tokenizer adds none, but llama.cpp would, as for Llama 3.
        # The header comes first, so that only one tensor at a time is in memory.
        for name, tensor in tensors.items():
            shape = gguf.quant_shape_to_byte_shape(tensor.shape, _quantisation(tensor))
            writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), _quantisation(tensor))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tqdm(tensors.items(), desc="Converting", unit="tensor"):  # type: ignore[no-untyped-call]
            weights = gguf.dequantize(tensor.mmap_bytes(), _STORED_AS[tensor.dtype]).reshape(tensor.shape)
            if count := heads.get(name.split(".")[-2]):
                weights = _interleave(weights, count)
            writer.write_tensor_data(gguf.quantize(weights, _quantisation(tensor)))


def _interleave(weights: Weights, heads: int) -> Weights:
    """The rows in llama.cpp's order. It rotates neighbouring rows, and Transformers row i with row i + half."""
    return weights.reshape(heads, 2, -1, *weights.shape[1:]).swapaxes(1, 2).reshape(weights.shape)


def _quantisation(tensor: LocalTensor) -> gguf.GGMLQuantizationType:
    block, _ = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType.Q8_0]
    fits = len(tensor.shape) == 2 and tensor.shape[1] % block == 0
    return gguf.GGMLQuantizationType.Q8_0 if fits else gguf.GGMLQuantizationType.F32


def _add_sizes(writer: gguf.GGUFWriter, config: Json) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_key_heads(config))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(_rope(config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = (
            added["content"],
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED,
        )
    texts, kinds = zip(*(tokens.get(n, (f"[PAD{n}]", gguf.TokenType.UNUSED)) for n in range(size)), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _pre_tokenizer(tokenizer: Json) -> str:
    """llama.cpp's name for the way this tokenizer splits text. A wrong one loads, and quietly makes answers worse."""
    splitter = tokenizer.get("pre_tokenizer") or {}
    match splitter.get("pretokenizers", [splitter]):
        case [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}]:
            return "smollm"
        case [{"type": "ByteLevel"}]:
            return "gpt-2"
        case [{"type": "Split", "pattern": {"Regex": pattern}}, {"type": "ByteLevel"}] if pattern == _LLAMA_3_SPLIT:
            return "llama-bpe"
    raise ValueError("its kind of tokenizer cannot be converted")


def _rope(config: Json) -> Json:
    scaling = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10_000), "rope_type": scaling.get("type", "default"), **scaling}


def _key_heads(config: Json) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def _read(file: Path) -> Json:
    return dict(json.loads(file.read_bytes()))
