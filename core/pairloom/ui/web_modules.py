"""Components whose script is a folder of ES modules."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component


def component(name: str, folder: Path, entry: str) -> Any:
    """Return the function that mounts a component. Call this outside the fragment that mounts it.

    Streamlit sends a component's script and styles again with every message. So the styles go into
    the page here, and the script only imports the default export of `entry`.
    """
    st.html(styles_in(folder))
    served = declare_component(name, path=folder)  # never mounted: declaring it serves the folder
    module = f'import(new URL("component/{served.name}/{entry}",document.baseURI))'
    # Without a line break inside it, Streamlit would take the script for a path.
    script = f"export default c=>{{\n{module}.then(m=>m.default(c))}}"
    return st.components.v2.component(name, js=script, isolate_styles=False)


@cache
def styles_in(folder: Path) -> str:
    sheets = (path.read_text("utf-8") for path in sorted(folder.glob("*.css")))
    return f"<style>{''.join(sheets)}</style>"
