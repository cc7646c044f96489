"""Find the rows of a table that sum it up or comment on it."""

import re
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data.cells import is_missing, matches, parse_numbers, trimmed
from pairloom.data.readers.row_kinds import REMARK, Row, Samples, filled, read_cells

PLAIN = (
    r"(grand |sub-?|overall )?totals?|totale|summe|gesamt|(geo\w* ?)?mean|average|median"
    r"|mittelwert|moyenne|promedio|minimum|maximum|variance|st(andar)?d?\.? ?(dev|err)\w*\.?"
    r"|合计|平均"
)
SHORT = r"sum|avg|s\.?d\.?|std|s\.?e\.?(m\.?)?|%? ?cv ?%?|rsd|var|iqr|min|max|n|count|[257][05]%"
"""These may as well be a state, a gene or a first name."""
LABEL = rf"(?i)^\s*(({PLAIN})([ :(±].{{0,24}})?|({SHORT}) ?(:|\(.*\))?)\s*$"
LABEL_COLUMNS = 3
CHECKED_COLUMNS = 12
MOST_SUMMARIES = 2000
FOOT_ROWS = 20
NEARBY_ROWS = 40


def summary_rows(table: pd.DataFrame) -> list[int]:
    """Return the rows, anywhere in a table, that hold statistics of the rows above them."""
    labelled: dict[int, int] = {}
    for at in reversed(range(min(LABEL_COLUMNS, table.shape[1]))):
        hits = np.flatnonzero(matches(pa.array(table.iloc[:, at]), LABEL))
        labelled |= dict.fromkeys(hits.tolist() if len(hits) <= MOST_SUMMARIES else [], at)
    last = len(table) - 1
    if last > 3 and not table.iat[last, 0].strip():
        labelled.setdefault(last, 0)  # totals often go without a label
    if not labelled:
        return []
    others = np.setdiff1d(np.arange(len(table)), list(labelled))
    samples = Samples(_rows(table, others[:: len(others) // NEARBY_ROWS + 1]), table.shape[1])
    if not samples.numeric.any():
        return []
    figures = _Figures(table, samples, others)
    rows = dict(zip(sorted(labelled), _rows(table, sorted(labelled)), strict=True))
    labels = {index: row[labelled[index]].strip() for index, row in rows.items()}
    among_samples = {label for index, label in labels.items() if index < others[-1]}
    found: set[int] = set()
    doubtful = defaultdict(list)
    for index, row in rows.items():
        label, at = labels[index], labelled[index]
        verdict = _looks_like_summary(label, at, row, samples, closes=label not in among_samples)
        follows = label and index - 1 in found and not samples.described(row, but=at)
        if verdict or (verdict is None and follows):
            found.add(index)
        elif verdict is None:
            doubtful[label].append(index)
    for label, indices in doubtful.items():
        # A category such as "Average" may equal a statistic by chance, but not in all its rows.
        if all(figures.sum_up(index, found, by_sum_only=not label) for index in indices):
            found.update(indices)
    return sorted(found)


def _looks_like_summary(
    label: str, at: int, row: Row, samples: Samples, closes: bool
) -> bool | None:
    """Judge a row by its words and whether it `closes` the table. None leaves it to the figures."""
    if samples.has_code([cell if column != at else "" for column, cell in enumerate(row)]):
        return False
    describing = samples.describing(but=at)
    described = samples.described(row, but=at)
    plain = bool(re.match(f"(?i){PLAIN}", label))
    if not label:
        return False if described else None
    if label[0].isdigit() and samples.numeric[at]:
        return None
    are_ids = len(set(samples.columns[at])) == len(samples.columns[at])
    if samples.is_coded(at) and not samples.fits(label, at):
        return True if (plain and (closes or are_ids)) or (closes and not described) else None
    if are_ids and not described and re.fullmatch(f"(?i)({PLAIN}):?", label):
        return True if closes or describing else None
    undescribed = not described and any(map(samples.is_coded, describing))
    return True if undescribed and not samples.fits(label, at) else None


class _Figures:
    """The numbers of a table, to check whether a row really is their sum, mean or spread."""

    def __init__(self, table: pd.DataFrame, samples: Samples, rows: np.ndarray) -> None:
        self.table = table.iloc[:, np.flatnonzero(samples.numeric)[:CHECKED_COLUMNS]]
        self.rows = rows
        self.numbers: np.ndarray | None = None

    def sum_up(self, index: int, summaries: set[int], by_sum_only: bool) -> bool:
        if self.numbers is None:
            self.numbers = np.column_stack([parse_numbers(x) for _, x in self.table.items()])
        above = self.rows[: np.searchsorted(self.rows, index)]
        group = above[np.flatnonzero(np.diff(above, prepend=-2) > 1)[-1] :] if len(above) else above
        stated = self.numbers[index]
        given = np.isfinite(stated)
        places = [len(re.sub(r"^[^.,]*|\D", "", cell)) for cell in self.table.iloc[index]]
        rounding = 0.51 * 10.0 ** -np.minimum(places, 9)
        return any(
            (np.abs(figure - stated) <= rounding)[given].sum() > 0.7 * given.sum()
            for rows in (above, group, np.setdiff1d(np.arange(index), list(summaries)))
            if len(rows) > 1
            for figure in _statistics(self.numbers[rows])[: 1 if by_sum_only else None]
        )


def _statistics(numbers: np.ndarray) -> list[np.ndarray]:
    with warnings.catch_warnings(action="ignore"):
        count, spread = np.isfinite(numbers).sum(axis=0), np.nanstd(numbers, axis=0, ddof=1)
        plain = (np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax, np.nanstd)
        figures = [statistic(numbers, axis=0) for statistic in plain]
        return [*figures, count, spread, spread**2, spread / np.sqrt(count)]


def footnote_rows(table: pd.DataFrame) -> list[int]:
    """Return the last rows of a table that are remarks."""
    first, width = max(len(table) - FOOT_ROWS, 1), table.shape[1]
    if width < 2 or len(table) < 2:
        return []
    last = dict(enumerate(_rows(table, np.arange(first, len(table))), first))
    has_numbers = np.isfinite(read_cells(list(last.values()))[0]).any(axis=1)
    end = first + (int(np.flatnonzero(has_numbers)[-1]) + 1 if has_numbers.any() else 0)
    if end == len(table):
        return []
    samples = Samples(_rows(table, np.arange(max(end - NEARBY_ROWS, 0), end)), width)
    found: list[int] = []
    set_off = False
    for index in range(end, len(table)):
        if not filled(last[index]):
            set_off = True
        elif _is_footnote(last[index], samples, set_off or bool(found)):
            found.append(index)
        else:
            found, set_off = [], False
    return found


def _is_footnote(row: Row, samples: Samples, set_off: bool) -> bool:
    cells = filled(row)
    at = [cell.strip() for cell in row].index(cells[0])
    if samples.has_code(row, strictly=True) or is_missing(trimmed(pd.Series(cells))).all():
        return False
    longest = max((len(cell.split()) for cell in samples.columns[at]), default=0)
    measured = bool(samples.numeric.any())
    alone = len(cells) == 1 or (len(cells) == 2 < len(row) and measured)
    if longest > 4:  # a column of prose, where any sentence may be a sample
        return alone and set_off and bool(REMARK.match(cells[0]))
    if REMARK.match(cells[0]) and not samples.fits(cells[0], at):
        return alone or measured
    if len(cells) > 1:
        return alone and set_off and not samples.fits(cells[0], at)
    extra_words = len(cells[0].split()) - longest
    unlike = samples.is_coded(at) and not samples.fits(cells[0], at)
    sentence = extra_words > 2 and (unlike or longest == 1)
    return sentence or (set_off and (extra_words > 0 or unlike))


def _rows(table: pd.DataFrame, indices: np.ndarray | list[int]) -> list[list[str]]:
    return table.take(indices).to_numpy().tolist()
