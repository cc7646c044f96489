import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.project import Project

KINDS = ["wren", "gull", "swan"]


@pytest.fixture
def birds():
    """Three well-separated kinds, 30 rows each, with ids b0 to b89."""
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], 30)
    columns = {
        "ring": (Role.ID, [f"b{row}" for row in range(90)]),
        "mass (g)": (Role.NUMBER, (np.array([100, 900, 9000])[kind] + rng.integers(50, size=90))),
        "wing": (Role.NUMBER, (np.array([5, 40, 60])[kind] + rng.random(90)).round(2)),
        "home": (Role.CATEGORY, np.array(["hedge", "coast", "lake"])[kind]),
        "visit": (Role.DISPLAY, rng.choice(["spring", "autumn"], 90)),
        "species": (Role.LABEL, np.array(KINDS)[kind]),
    }
    table = pd.DataFrame({name: cells for name, (_, cells) in columns.items()}).astype(str)
    schema = Schema({name: role for name, (role, _) in columns.items()})
    return Project.in_memory(Dataset("birds", table), schema, 3)
