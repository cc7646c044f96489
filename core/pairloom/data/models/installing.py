"""Whether the `models` extra is there, and the command that adds it to this very installation."""

import json
import re
import shlex
import sys
from importlib.metadata import Distribution, distribution
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def extra_installed() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers", "sentence_transformers"))


def install_command() -> str:
    return command_for(distribution("pairloom"), Path(sys.prefix), sys.executable, sys.platform)


def command_for(installed: Distribution, prefix: Path, python: str, platform: str) -> str:
    """Only on Linux does PyPI's PyTorch bring gigabytes of CUDA, so a build is chosen there."""
    spell = _for_windows if platform == "win32" else shlex.join
    source = _source(installed)
    wanted = source or _requirements(installed)
    if (installed.read_text("INSTALLER") or "").strip() != "uv":
        index = ["--extra-index-url", CPU_INDEX] * (platform == "linux")
        return spell([python, "-m", "pip", "install", *wanted, *index])
    if source and (prefix / "uv-receipt.toml").exists():  # or its next upgrade would drop the extra
        command = spell(["uv", "tool", "install", *source])
    else:  # `uv run` leaves what is added so
        command = spell(["uv", "pip", "install", "--python", python, *wanted])
    # Unlike pip, uv gives up where PyTorch's own index is out of reach, as behind a mirror.
    return f"{command} --torch-backend cpu || {command}" if platform == "linux" else command


def _for_windows(words: list[str]) -> str:
    """PowerShell takes a quoted first word for a string, so cmd is asked to call it."""
    line = " ".join(word if re.fullmatch(r"[\w:/\\.-]+", word) else f'"{word}"' for word in words)
    return f"cmd /c call {line}" if line.startswith('"') else line


def _source(installed: Distribution) -> list[str]:
    """Return where Pairloom came from, with the extra. Its bare name is not ours on any index."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not (url := origin.get("url")):
        return []
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return [f"pairloom[models] @ {vcs['vcs']}+{url}{revision}"]
    if urlsplit(url).scheme != "file":
        return [f"pairloom[models] @ {url}"]
    path = Path(url2pathname(urlsplit(url).path))
    editable = origin.get("dir_info", {}).get("editable", False)
    return [*["-e"] * editable, f"{path}[models]"] if path.exists() else []


def _requirements(installed: Distribution) -> list[str]:
    extra = (
        re.fullmatch(r"(.*?) *; *extra == .models.", each) for each in installed.requires or ()
    )
    return [found[1] for found in extra if found]
