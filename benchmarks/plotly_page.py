"""The baseline of clicks.py: a Streamlit page that only recolours a Plotly chart on each click."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def load() -> dict[str, np.ndarray]:
    return dict(np.load("map.npz"))


st.set_page_config(layout="wide")
turn = st.session_state["turn"] = st.session_state.get("turn", 0) + 1
xy, labels = load()["xy"], load()["labels"].copy()
labels[turn % 100 :: 100] = turn % 10
figure = go.Figure(
    [
        go.Scattergl(x=x, y=y, mode="markers", marker_size=3, name=f"{cluster} ({turn})")
        for cluster in range(10)
        for x, y in [xy[labels == cluster].T]
    ],
    layout={"uirevision": "kept", "height": 560, "meta": turn},
)
st.plotly_chart(figure, key="map", on_select="rerun", selection_mode="points")
