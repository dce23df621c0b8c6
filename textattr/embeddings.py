"""Sentence embeddings from a small pretrained model. Only the model is fetched; no text is sent."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from textattr.errors import InputError
from textattr.progress import SILENT, Progress

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

_MODEL_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
_PATIENCE_S = 5
_BATCH = 128
_LONGEST = 256
# Browser sessions share the model, and neither loading it nor its tokeniser is safe in two threads.
_LOCK = Lock()


def embed(
    texts: Sequence[str], model: str | Path = DEFAULT_MODEL, progress: Progress = SILENT
) -> np.ndarray:
    """One unit-length float32 row for each text: the mean of the model's token vectors.

    `model` is a folder, or a name on the Hugging Face hub, downloaded on first use. A `Path` is
    always a folder. Raises `InputError` where the model cannot be had.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    folder = _find(model, progress)
    progress(0.3, "Loading the language model")
    import torch

    with _LOCK:
        tokenizer, network = _load(folder)
    vectors = np.zeros((len(texts), network.config.hidden_size), np.float32)
    by_length = np.argsort([len(text) for text in texts], kind="stable")  # Less padding.
    for start in range(0, len(texts), _BATCH):
        progress(0.7 + 0.3 * start / len(texts), "Reading the wording")
        rows = by_length[start : start + _BATCH]
        with _LOCK, torch.inference_mode():
            batch = tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=_LONGEST,
                return_tensors="pt",
            )
            states = network(**batch).last_hidden_state * batch["attention_mask"][..., None]
            vectors[rows] = torch.nn.functional.normalize(states.sum(1).float()).numpy()
    return vectors


def _find(model: str | Path, progress: Progress) -> Path:
    folder = Path(os.path.expanduser(model))  # noqa: PTH111 (Path.expanduser raises on "~typo")
    if isinstance(model, str) and not folder.is_dir():
        return _download(model, progress)
    if not all(any(folder.glob(name)) for name in ("config.json", "*.safetensors")):
        raise InputError(
            f"There is no language model in {str(model)!r}. "
            f"Choose a folder that holds {', '.join(_MODEL_FILES)}."
        )
    return folder.resolve()


def _download(name: str, progress: Progress) -> Path:
    import huggingface_hub as hub

    progress(0.0, "Finding the language model, which is downloaded on first use")
    try:
        paths = [hub.try_to_load_from_cache(name, file) for file in _MODEL_FILES]
        if not all(isinstance(path, str) for path in paths):
            # A download retries for minutes when there is no network. This asks once.
            url = hub.hf_hub_url(name, _MODEL_FILES[0])
            hub.get_hf_file_metadata(url, token=False, timeout=_PATIENCE_S)
            paths = [hub.hf_hub_download(name, file, token=False) for file in _MODEL_FILES]
    except Exception as error:  # The hub, its HTTP client and the disk share no error type.
        raise InputError(
            f"The language model {name!r} could not be downloaded from huggingface.co. "
            "Check the connection, or choose a folder that holds a copy of the model."
        ) from error
    return Path(str(paths[0])).parent


@lru_cache(maxsize=1)
def _load(folder: Path) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    remedy = f"Choose a folder with a whole copy of a model such as {DEFAULT_MODEL}."
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
        network, report = AutoModel.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **safely
        )
    except Exception as error:  # Each kind of damaged file raises its own library's error.
        raise InputError(f"The model in {str(folder)!r} cannot be read. {remedy}") from error
    # transformers makes up a missing vocabulary or missing weights, and would embed nonsense.
    no_vocabulary = len(tokenizer) <= len(tokenizer.all_special_tokens)
    if no_vocabulary or any(not key.startswith("pooler.") for key in report["missing_keys"]):
        raise InputError(f"The model in {str(folder)!r} is incomplete. {remedy}")
    return tokenizer, network.eval()
