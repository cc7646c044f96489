"""A comparison as tables to download."""

from typing import IO

import numpy as np

from pairloom.exchange.tables import write_table
from pairloom.insight.comparing import Comparison

DISTRIBUTIONS = 200


def write_markers(comparison: Comparison, names: tuple[str, str], file: IO[bytes]) -> None:
    """Write every marker, the clearest first."""
    table, (a, b) = comparison.markers.copy(), comparison.sampled
    table.insert(0, "rank", np.arange(len(table)) + 1)
    table.insert(3, "higher_in", np.select([table.effect > 0, table.effect < 0], [*names], ""))
    write_table(table.assign(side_a=names[0], side_b=names[1], rows_a=a, rows_b=b), file)


def write_distributions(comparison: Comparison, names: tuple[str, str], file: IO[bytes]) -> None:
    """Write how many rows of each side have each value of the clearest markers."""
    table = comparison.distributions(comparison.markers.index[:DISTRIBUTIONS].tolist())
    write_table(table.assign(side_a=names[0], side_b=names[1]), file)
