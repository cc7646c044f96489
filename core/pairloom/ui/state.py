"""What is remembered about one visitor between runs. It is lost on reload."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


def remember(name: str, factory: Callable[[], T]) -> T:
    """Return this visitor's object of that name, made on first use. Change it in place."""
    key = f"remembered:{name}"
    if key not in st.session_state:
        st.session_state[key] = factory()
    return st.session_state[key]


def forget(name: str) -> None:
    st.session_state.pop(f"remembered:{name}", None)


def widget_value(key: str, default: Any = None) -> Any:
    """Return a widget's value before the widget is drawn, or in its callback."""
    return st.session_state.get(key, default)
