"""A model's files on this machine, downloaded from huggingface.co the first time."""

import io
import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from pairloom.data.models.catalogue import Model, ModelError
from pairloom.data.network_shares import may_visit
from pairloom.data.wording import quoted
from pairloom.numeric.progress import Progress

SAFE_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]
"""Settings, vocabularies and weights: neither code nor pickles."""
REPOSITORY = r"\w[\w.-]*/\w[\w.-]*"
GLANCE_SECONDS, PATIENCE_SECONDS = 0.2, 30


def is_downloaded(model: Model) -> bool:
    """Tell, without a request, whether a known model is here."""
    found = (
        _hub().try_to_load_from_cache(model.name, file, revision=model.revision)
        for file in model.files
    )
    return all(isinstance(path, str) for path in found)


def check_name(model: Model) -> None:
    """A bare word is more likely a slip than one of the hub's few models without a publisher."""
    if not (_folder(model) or re.fullmatch(REPOSITORY, model.name)):
        raise ModelError(
            f"There is no model {quoted(model.name)}. Use words or sentences for texts, shades or "
            "objects for pictures, a folder, or a name on huggingface.co as publisher/model."
        )


def fetch(model: Model, revision: str, progress: Progress) -> tuple[Path, str]:
    """Return the model's folder and revision. For one on the hub, `revision` is asked for."""
    if model.files:
        return _known(model, progress), model.revision
    if folder := _folder(model):
        found = (path for kind in SAFE_FILES for path in folder.glob(kind))
        files = sorted(found, key=lambda path: path.parts)  # Windows' paths would ignore case
        return folder, sha256("".join(map(_digest, files)).encode()).hexdigest()
    snapshot = _download(
        model,
        lambda bar: _hub().snapshot_download(
            model.name, revision=revision or None, allow_patterns=SAFE_FILES, tqdm_class=bar
        ),
        progress,
    )
    return snapshot, snapshot.name


def _folder(model: Model) -> Path | None:
    with suppress(OSError, RuntimeError):  # too long a name, or an unknown user after the ~
        path = Path(model.name).expanduser()
        return path if model.name and may_visit(path) and path.is_dir() else None
    return None


def _known(model: Model, progress: Progress) -> Path:
    """The hub asks nothing about a revision that it already has."""

    def download(bar: type) -> str:
        if not is_downloaded(model):  # offline, this fails at once; a download retries for 25 s
            url = _hub().hf_hub_url(model.name, next(iter(model.files)), revision=model.revision)
            _hub().get_hf_file_metadata(url, timeout=PATIENCE_SECONDS)
        for file in model.files:
            path = _hub().hf_hub_download(model.name, file, revision=model.revision, tqdm_class=bar)
        return str(Path(path).parents[file.count("/")])

    folder = _download(model, download, progress)
    for file, published in model.files.items():
        if published and _digest(folder / file) != published:
            raise ModelError(
                f"The model's {file} is damaged, or is not the published file. Delete "
                f"{(folder / file).resolve()} to download it again."
            )
    return folder


def _download(model: Model, download: Callable[[type], str], progress: Progress) -> Path:
    """Download in a thread: the hub counts bytes in threads of its own, which cannot draw."""
    from tqdm import tqdm

    bars: list[tqdm] = []
    result: Future[str] = Future()

    class Silent(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})
            bars.append(self)

    def work() -> None:
        try:
            result.set_result(download(Silent))
        except Exception as error:  # the hub's client raises its own errors and its HTTP library's
            result.set_exception(error)

    _hub()
    threading.Thread(target=work, daemon=True).start()
    size = f" ({model.megabytes} MB)" if model.megabytes else ""
    while not wait([result], GLANCE_SECONDS).done:
        total = model.megabytes * 1e6 or max([1, *(bar.total or 0 for bar in bars)])
        done = max((bar.n for bar in bars), default=0)
        progress(min(done / total, 1.0), f"Downloading the model{size}")
    if error := result.exception():
        advice = "" if model.files else ", or the name is wrong"
        raise ModelError(
            f"The model {model.title} could not be downloaded from huggingface.co. "
            f"This computer seems to be offline{advice} ({type(error).__name__})."
        ) from error
    return Path(result.result())


def _digest(path: Path) -> str:
    status = path.stat()
    return _digest_as_of(path, status.st_size, status.st_mtime_ns)


@cache
def _digest_as_of(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()


def _hub() -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
    import huggingface_hub

    return huggingface_hub
