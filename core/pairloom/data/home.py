"""Where Pairloom keeps what it stores."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """Return the folder for projects and caches."""
    return Path(os.environ.get("PAIRLOOM_HOME") or user_data_path("pairloom", False)).expanduser()
