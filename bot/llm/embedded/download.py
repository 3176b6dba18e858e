"""From the value of BOT_LOCAL_MODEL to a GGUF file on this machine."""

import re
import shutil
import sys
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock
from huggingface_hub import HfApi, cached_assets_path, constants, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HTTPError  # type: ignore[attr-defined]
from huggingface_hub.hf_api import RepoFile

from bot.llm.embedded import convert
from tools._host import SettingError

DEFAULT = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM3-3B"
_REPOSITORY = re.compile(r"(?:https://(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)/?", re.ASCII)
_QUANTISATIONS = ("q4_k_m", "q8_0", "")
"""In order of preference."""
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_HUB_TIMEOUT = 20
_CONVERTED_SHARE = 0.54
"""Q8_0 takes 8.5 bits for a weight of 16."""
_WORKING_MEMORY = 2.5e9
"""Beside the weights: the window, the prompt cache and the bot."""


class _RepositoryRefused(SettingError):
    """The hub is up, and will not give us this repository."""


def obtain(model: str | None) -> Path:
    """The model's file, downloaded and converted if need be. None stands for the default model."""
    if model is None:
        return _default()
    located = _locate(model)
    return located if isinstance(located, Path) else _prepare(located)


def on_disk(model: str | None) -> Path | None:
    """Like `obtain`, but with None in place of a download."""
    if model is None:
        return _prepared(DEFAULT) or _prepared(FALLBACK)
    located = _locate(model)
    return located if isinstance(located, Path) else _prepared(located)


def _locate(model: str) -> Path | str:
    """A file, or the name of a repository."""
    if (file := Path(model).expanduser()).is_file():
        return file
    if file.suffix.lower() == ".gguf" or not (repository := _REPOSITORY.fullmatch(model)):
        raise SettingError(
            f"BOT_LOCAL_MODEL: there is no file {file}; name a GGUF file, or a repository such as {FALLBACK}"
        )
    return repository[1]


def _default() -> Path:
    """The default model or, if that is refused, the fallback. Whoever has either is not made to download."""
    if file := _prepared(DEFAULT):
        return file
    if file := _prepared(FALLBACK):
        _say(f"Using {FALLBACK}, which is on this machine. BOT_LOCAL_MODEL={DEFAULT} downloads a stronger one.")
        return file
    try:
        return _prepare(DEFAULT)
    except _RepositoryRefused:  # A dropped connection or a full disk is no reason to start a second download.
        _say(f"Could not get {DEFAULT} from Hugging Face, so using the weaker {FALLBACK}.")
    return _prepare(FALLBACK)


def _prepare(repository: str) -> Path:
    try:
        with FileLock(_folder(repository) / "lock"):
            if not (file := _prepared(repository)):
                file = _fetch(repository)
                (_folder(repository) / "ready").write_text(str(file.absolute()), encoding="utf-8")
            return file
    except (OSError, HTTPError) as error:
        if isinstance(cause := _hub_error(error), HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
            raise _RepositoryRefused(
                f"BOT_LOCAL_MODEL: Hugging Face refuses {repository}; check the name, or set HF_TOKEN if it is gated"
            ) from None
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SettingError(
            f"BOT_LOCAL_MODEL: could not download {repository} ({reason}); try again, or set OPENAI_API_KEY"
        ) from None
    except (ValueError, KeyError) as error:
        raise SettingError(
            f"BOT_LOCAL_MODEL: cannot use {repository}: {error}; name a GGUF file or repository"
        ) from None


def _hub_error(error: BaseException) -> BaseException:
    """The hub's own error. The library reports a refused download as a miss in the cache, with that as its cause."""
    return error if isinstance(error, HfHubHTTPError) else error.__cause__ or error


def _prepared(repository: str) -> Path | None:
    """The repository's file, if it is ready on this machine. Needs no network."""
    note = _folder(repository) / "ready"
    if not note.exists():
        return None
    file = Path(note.read_text(encoding="utf-8"))
    return file if file.is_file() else None


def _fetch(repository: str) -> Path:
    hub = HfApi()
    revision = hub.model_info(repository, timeout=_HUB_TIMEOUT).sha
    tree = hub.list_repo_tree(repository, revision=revision, recursive=True)
    sizes = {entry.path: entry.size for entry in tree if isinstance(entry, RepoFile)}

    def download(names: list[str]) -> list[Path]:
        return [Path(hub.hf_hub_download(repository, name, revision=revision)) for name in names]

    def announce(names: list[str], converted_share: float = 0) -> None:
        total = sum(sizes[name] for name in names)
        here = sum(sizes[name] for name in names if try_to_load_from_cache(repository, name, revision=revision))
        converted = total * converted_share
        _check_disk({Path(constants.HF_HUB_CACHE): total - here, _folder(repository): converted})
        more = f", and {_size(converted)} more on disk once converted" if converted else ""
        memory = _size((converted or total) + _WORKING_MEMORY)
        _say(f"Downloading {repository} ({_size(total)}{more}). This happens once. It needs about {memory} of memory.")

    if parts := _choose_gguf(sizes):
        announce(parts)
        return download(parts)[0]
    weights = [name for name in sizes if fnmatch(name, "model*.safetensors") and "/" not in name]
    if not weights or not {"config.json", "tokenizer.json"} <= sizes.keys():
        raise ValueError("it has neither a GGUF file nor safetensors with a tokenizer")
    source = download([name for name in _DESCRIPTIONS if name in sizes])[0].parent
    convert.check(source)
    announce(weights, _CONVERTED_SHARE)
    download(weights)
    partial = _folder(repository) / "model.partial"
    try:
        convert.convert(source, partial)
        return partial.replace(partial.with_suffix(".gguf"))
    finally:
        partial.unlink(missing_ok=True)


def _check_disk(needs: Mapping[Path, float]) -> None:
    """Raise SettingError unless each folder has room for its bytes. Several may be on one disk."""
    for folder in needs:
        folder.mkdir(parents=True, exist_ok=True)
    for folder in needs:
        needed = sum(size for other, size in needs.items() if other.stat().st_dev == folder.stat().st_dev)
        if (free := shutil.disk_usage(folder).free) < needed:
            raise SettingError(
                f"BOT_LOCAL_MODEL: the model needs {_size(needed)} in {folder}, where {_size(free)} is free; "
                "make room, set HF_HOME to a folder on another disk, or set OPENAI_API_KEY"
            )


def _choose_gguf(sizes: Mapping[str, int]) -> list[str]:
    """The files of the preferred model, in order. A large one comes in parts."""
    models: dict[str, list[str]] = {}
    for name in sorted(sizes):
        if name.endswith(".gguf") and not re.search("mmproj|imatrix", name):
            models.setdefault(re.sub(r"-\d+-of-\d+\.gguf$", "", name).lower(), []).append(name)
    for quantisation in _QUANTISATIONS:
        if matching := [parts for name, parts in models.items() if quantisation in name]:
            return min(matching, key=lambda parts: sum(sizes[part] for part in parts))
    return []


def _folder(repository: str) -> Path:
    return cached_assets_path("countersign", repository, assets_dir=constants.HF_ASSETS_CACHE)


def _size(total: float) -> str:
    return f"{total / 1e9:.1f} GB" if total >= 1e9 else f"{total / 1e6:.1f} MB"


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
