"""A model that runs on this machine: finding its files, downloading them once, and running it on one text."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from vault_memory.errors import Unavailable
from vault_memory.system.durability import sync_file
from vault_memory.system.holds import patiently

Progress = Callable[[int, int], None]
"""A function that is told the bytes downloaded and the bytes in all."""

ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"
_HUB_SECONDS = 30
_GRAPH_FORMAT = 1
"""Goes up with any change to what `encoder_graph` makes."""


class LocalModel:
    def __init__(self, name: str, files: Sequence[str], most_tokens: int, progress: Progress) -> None:
        """The first of `files` that the model has is used. Raises Unavailable, with the reason."""
        found, vocabulary = _fetch(name, files, progress), _fetch(name, ["tokenizer.json"], progress)
        config = _fetch(name, ["config.json"], progress) if found.name.endswith(".safetensors") else None
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        # Passages are too short to share out well, so each thread runs its own.
        options.intra_op_num_threads = 1
        # The arena would keep for good what the longest passages needed, and gains no speed.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        try:
            self.file = _converted(found, config) if config else found
            self._session = onnxruntime.InferenceSession(self.file, options, providers=["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
        except Exception as error:
            raise Unavailable(f"The model {name} cannot be loaded: {error}") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(most_tokens)
        self.tokenizer = tokenizer.compile()
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def run(self, text: str | tuple[str, str]) -> Any:
        """The first output, for a text or a pair of them."""
        encoded = self.tokenizer.encode(text)
        ids, kinds = np.array([encoded.ids], np.int64), np.array([encoded.type_ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": kinds}
        return self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]


def _converted(weights: Path, config: Path) -> Path:
    """The ONNX file for these weights, which is made once and kept in Hugging Face's cache for all vaults."""
    import huggingface_hub

    status = weights.stat()
    key = repr((_GRAPH_FORMAT, weights.resolve(), status.st_size, status.st_mtime_ns)).encode(errors="replace")
    file = huggingface_hub.cached_assets_path("vault-memory") / f"{hashlib.sha256(key).hexdigest()[:32]}.onnx"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            from vault_memory.index.encoder_graph import encoder_graph

            with open(unfinished := file.with_suffix(".part"), "wb") as opened:
                opened.write(encoder_graph(weights, config))
                opened.flush()
                sync_file(opened.fileno())
            patiently(lambda: unfinished.replace(file))
    return file


def _fetch(model: str, names: Sequence[str], progress: Progress) -> Path:
    """The first of these files that the model has. The network is used only if none is at hand."""
    if (folder := Path(model).expanduser()).is_absolute():
        if found := next((folder / name for name in names if (folder / name).is_file()), None):
            return found
        raise Unavailable(f"The model folder {folder} has no {' or '.join(names)}. Check embedding.model.")
    import huggingface_hub

    # Its messages belong in the owner's log, and not on the terminal.
    huggingface_hub.logging.get_logger().handlers.clear()
    huggingface_hub.logging.enable_propagation()

    failure: Exception | None = None
    try:
        for name in names:
            if isinstance(cached := huggingface_hub.try_to_load_from_cache(model, name), str):
                return Path(cached)
    except ValueError as error:
        raise Unavailable(f"{model} is neither a model's name nor a folder's full path.") from error
    for name in names:
        try:
            progress(0, 0)
            # This fails at once, and with the cause, where the download would first retry for half a minute.
            huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(model, name), timeout=_HUB_SECONDS)
            return Path(huggingface_hub.hf_hub_download(model, name, tqdm_class=_reporter(progress)))
        # Its HTTP client's errors have no common base.
        except Exception as error:
            failure = error
    reason = str(failure).partition("\n")[0][:200]
    raise Unavailable(f"The model {model} is not on this machine and could not be downloaded ({reason})") from failure


def _reporter(progress: Progress) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]
            self._done = options.get("initial") or 0

        def update(self, n: float | None = 1) -> None:
            self._done += n or 0
            progress(int(self._done), int(self.total or 0))

    # Its default lock is shared between processes, and would leave a helper process behind.
    Reporter.set_lock(threading.RLock())
    return Reporter
