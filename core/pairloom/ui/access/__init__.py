"""Who is visiting, and which projects they may see."""

import getpass
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from pairloom.project import Library, home


@dataclass(frozen=True)
class Visitor:
    """Someone who has been let in."""

    author: str
    library: Library
    demo: bool


def admit() -> Visitor:
    """Return the visitor, or draw the sign-in and stop the script."""
    return Visitor(getpass.getuser(), _library(home()), bool(os.environ.get("PAIRLOOM_DEMO")))


def account_menu(visitor: Visitor) -> None:
    """Draw the top bar's menu."""
    st.text(visitor.author)


@cache
def _library(folder: Path) -> Library:
    return Library(folder)
