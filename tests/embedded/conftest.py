import hashlib
import json
from dataclasses import dataclass, field

import gguf
import numpy as np
import pytest
from aiohttp import web
from gguf.vocab import bytes_to_unicode
from huggingface_hub import constants

from bot.llm.embedded.convert import convert

REVISION = "c0ffee" * 6 + "c0ff"
TEMPLATE = "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>{% endfor %}<|start|>assistant\n"


class TinyLlama:
    """A model with random weights, laid out as on the hub. Its tokens are the 256 bytes, one merge and two markers."""

    def __init__(self, folder):
        self.folder = folder
        self.config = {
            "model_type": "llama", "num_hidden_layers": 1, "hidden_size": 64, "intermediate_size": 32,
            "num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 512,
            "rms_norm_eps": 1e-5, "rope_theta": 500, "vocab_size": 260, "eos_token_id": 258, "bos_token_id": 257,
        }  # fmt: skip
        characters = bytes_to_unicode()
        self.tokenizer = {
            "model": {"vocab": {characters[n]: n for n in range(256)} | {"zz": 256}, "merges": ["z z"]},
            "added_tokens": [
                {"id": 257, "content": "<|start|>", "special": True},
                {"id": 258, "content": "<|end|>", "special": True},
            ],
            "pre_tokenizer": {"type": "ByteLevel"},
        }
        self.template = TEMPLATE
        shapes = {"embed_tokens": (260, 64), "norm": (64,)} | {
            f"layers.0.{name}": shape
            for name, shape in {
                "input_layernorm": (64,), "post_attention_layernorm": (64,),
                "self_attn.q_proj": (64, 64), "self_attn.k_proj": (32, 64),
                "self_attn.v_proj": (32, 64), "self_attn.o_proj": (64, 64),
                "mlp.gate_proj": (32, 64), "mlp.up_proj": (32, 64), "mlp.down_proj": (64, 32),
            }.items()
        }  # fmt: skip
        random = np.random.default_rng(0)
        self.weights = {
            name: random.normal(len(shape) == 1, 0.2, shape).astype(np.float32) for name, shape in shapes.items()
        }

    def files(self, dtype="BF16"):
        header, data = {}, b""
        for name, weights in self.weights.items():
            raw = gguf.quantize(weights, gguf.GGMLQuantizationType[dtype]).tobytes()
            offsets = [len(data), len(data := data + raw)]
            prefix = "" if name == "lm_head" else "model."
            header[f"{prefix}{name}.weight"] = {"dtype": dtype, "shape": weights.shape, "data_offsets": offsets}
        head = json.dumps(header).encode()
        return {
            "config.json": json.dumps(self.config).encode(),
            "tokenizer.json": json.dumps(self.tokenizer).encode(),
            "tokenizer_config.json": json.dumps({"chat_template": self.template}).encode(),
            "model.safetensors": len(head).to_bytes(8, "little") + head + data,
        }

    def converted(self, dtype="BF16"):
        for name, content in self.files(dtype).items():
            (self.folder / name).write_bytes(content)
        convert(self.folder, target := self.folder / "tiny.gguf")
        return target


@pytest.fixture
def tiny(tmp_path):
    return TinyLlama(tmp_path)


@dataclass
class Hub:
    repositories: dict = field(default_factory=dict)
    statuses: dict = field(default_factory=dict)
    """Requests whose path has one of these keys in it get that status."""
    requests: list = field(default_factory=list)
    downloads: list = field(default_factory=list)

    async def answer(self, request):
        self.requests.append(request.path)
        owner, name, *rest = request.path.removeprefix("/api/models").strip("/").split("/")
        files = self.repositories.get(f"{owner}/{name}")
        status = next((status for part, status in self.statuses.items() if part in request.path), None)
        if status or files is None:
            return web.Response(status=status or 404)
        if not rest:
            return web.json_response({"id": f"{owner}/{name}", "sha": REVISION})
        if rest[0] == "tree":
            return web.json_response(
                [{"type": "file", "path": p, "size": len(c), "oid": "0"} for p, c in files.items()]
            )
        content = files[path := "/".join(rest[2:])]
        if request.method == "GET":
            self.downloads.append(path)
        return web.Response(
            body=content, headers={"X-Repo-Commit": REVISION, "ETag": hashlib.sha256(content).hexdigest()}
        )


@pytest.fixture(autouse=True)
async def hub(tmp_path, monkeypatch):
    """Stands in for Hugging Face in every test here, with an empty cache."""
    hub = Hub()
    runner = web.ServerRunner(web.Server(hub.answer), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    for name, value in {
        "ENDPOINT": url,
        "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_ASSETS_CACHE": str(tmp_path / "assets"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    yield hub
    await runner.cleanup()
