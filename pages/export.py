"""Export: hand over the results, and bring pairs in."""

import streamlit as st

from pairloom.ui.export import (
    common_downloads,
    import_pairs,
    label_new_file,
    other_formats,
    pairs_from_column,
)
from pairloom.ui.frame import frame

visit = frame("Export")
common_downloads(visit)

tools = {
    "Pairs for other tools": other_formats,
    "Import pairs": import_pairs,
    "Pairs from a column": pairs_from_column,
    "Label a new file": label_new_file,
}
if visit.demo:
    del tools["Import pairs"], tools["Label a new file"]
for tab, tool in zip(st.tabs(list(tools)), tools.values(), strict=True):
    with tab:
        tool(visit)
