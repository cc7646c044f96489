"""The two JSON formats: `json`, of row numbers, and `cognitivefactory`, of ids."""

import json
from typing import Any

import pandas as pd

from pairloom.data.wording import quoted
from pairloom.errors import InputError
from pairloom.exchange.formats.lines import is_row_number
from pairloom.exchange.formats.pair_file import PairFile, listed_pairs

_SOFT_KEYS = ("sml", "scl", "sml_proba", "scl_proba")
_CONSTRAINTS = "list_of_added_constraints"
_TYPES = {True: "MUST_LINK", False: "CANNOT_LINK"}


def write_json(pairs: pd.DataFrame) -> bytes:
    """Lists of row pairs. PCCC needs the keys for soft pairs even when they are empty."""
    ends = pairs[["row_a", "row_b"]].to_numpy(int)
    same = pairs.same.to_numpy(bool)
    document = {"ml": ends[same].tolist(), "cl": ends[~same].tolist()}
    return json.dumps(document | {key: [] for key in _SOFT_KEYS}).encode() + b"\n"


def write_cognitivefactory(pairs: pd.DataFrame, ids: pd.Index) -> bytes:
    """The saved form of that library's constraints manager."""
    constraints = [
        {"data_ID1": a, "data_ID2": b, "constraint_type": _TYPES[same], "constraints_value": 1.0}
        for a, b, same in zip(pairs.a, pairs.b, pairs.same, strict=True)
    ]
    document = {"list_of_managed_data_IDs": ids.tolist(), _CONSTRAINTS: constraints}
    return json.dumps(document).encode() + b"\n"


def parse_json(name: str, text: str) -> Any:
    """The value in `text`, or a message with the place where it stops being JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error


def read_document(name: str, text: str) -> PairFile:
    """Read either format."""
    document = parse_json(name, text)
    keys = document.keys() if isinstance(document, dict) else set()
    if _CONSTRAINTS in keys:
        return _read_cognitivefactory(name, _entries(name, document, _CONSTRAINTS))
    if not keys & {"ml", "cl"}:
        raise InputError(f'{name}: expected a JSON object with "ml" and "cl", or "{_CONSTRAINTS}".')
    found = [
        (*_row_pair(f'{name}, entry {number} of "{key}"', entry), key == "ml")
        for key in ("ml", "cl")
        for number, entry in enumerate(_entries(name, document, key), start=1)
    ]
    n_soft = sum(len(_entries(name, document, key)) for key in _SOFT_KEYS[:2])
    notes = (f'Soft pairs ("sml", "scl") are left out, {n_soft:,} here: every pair holds.',)
    pairs = listed_pairs(name, found)
    return PairFile(name, "json", pairs, base=0, notes=notes if n_soft else ())


def _entries(name: str, document: dict, key: str) -> list:
    entries = document.get(key) or []
    if not isinstance(entries, list):
        raise InputError(f'{name}: "{key}" should be a list, but is {quoted(entries)}.')
    return entries


def _row_pair(place: str, entry: object) -> tuple[int, int]:
    if not (isinstance(entry, list) and len(entry) == 2 and all(map(is_row_number, entry))):
        raise InputError(f"{place}: expected two row numbers, but found {quoted(entry)}.")
    return int(entry[0]), int(entry[1])


def _read_cognitivefactory(name: str, entries: list) -> PairFile:
    found = []
    for number, entry in enumerate(entries, start=1):
        fields = entry if isinstance(entry, dict) else {}
        a, b, kind = (fields.get(key) for key in ("data_ID1", "data_ID2", "constraint_type"))
        if kind not in _TYPES.values() or not {type(a), type(b)} <= {str, int}:
            raise InputError(
                f"{name}, constraint {number}: expected data_ID1, data_ID2 and a constraint_type "
                f"of MUST_LINK or CANNOT_LINK, but found {quoted(entry)}."
            )
        # The library links every id to itself.
        if a != b or kind != _TYPES[True]:
            found.append((str(a), str(b), kind == _TYPES[True]))
    pairs = listed_pairs(name, found)
    return PairFile(name, "cognitivefactory", pairs, by_id=True)
