"""The goal of an example whose first map is wrong for it, said at the top of every page."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pairloom.data import EXAMPLES
from pairloom.project import Project
from pairloom.ui.markup import tag

RESULT = "goal"
GOALS = {name: example.goal for name, example in EXAMPLES.items() if example.goal}
HOW = " The first map goes by colour. Answer until it catches on, then “Redraw with what I taught”."


def set_goal(project: Project, example: str) -> None:
    if example in GOALS:
        project.put_result(RESULT, GOALS[example])


def goal_of(project: Project) -> str | None:
    goal = project.get_result(RESULT)
    return goal if goal in GOALS.values() else None


def strip() -> DeltaGenerator:
    """Return the line under the top bar, which the pages make room for."""
    return st.container(key="goal", horizontal=True, vertical_alignment="center", gap="xsmall")


def goal_strip(project: Project, start_page: str) -> None:
    """Say the goal, and offer the same rows with another one."""
    if not (goal := goal_of(project)):
        return
    with strip():
        st.html(tag("p", tag("b", f"Your goal: sort the tiles by {goal}."), HOW))
        for name, other in GOALS.items():
            if other != goal:
                st.page_link(start_page, label=f"Try by {other} →", query_params={"example": name})
