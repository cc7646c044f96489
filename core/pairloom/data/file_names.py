"""A user's text as the name of a file."""

import re
import unicodedata

FORBIDDEN = r'[\x00-\x1f\x7f<>:"/\\|?*]'
DEVICE = r"(?i)(con|conin\$|conout\$|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\.|$)"


def safe_name(name: str, most_bytes: int = 250) -> str:
    """Return a name that Windows, macOS and Linux all take, and that leads nowhere else."""
    name = re.sub(FORBIDDEN, "_", unicodedata.normalize("NFC", name))
    name = name.encode(errors="replace")[:most_bytes].decode(errors="ignore")
    name = name.replace("?", "_").strip(". ") or "_"
    return f"_{name}" if re.match(DEVICE, name) else name
