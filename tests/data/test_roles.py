import numpy as np
import pandas as pd
import pytest

from pairloom.data import (
    Dataset,
    Role,
    Schema,
    assign_ids,
    carry_over,
    guess_schema,
)
from pairloom.errors import InputError

N = 60
RANDOM = np.random.default_rng(0)
MEASURED = {name: RANDOM.normal(size=N).round(3) for name in "pqrs"}
SENTENCES = [f"please look at my order number {n} again" for n in range(N)]


def table(**columns):
    return Dataset("table", pd.DataFrame(columns).astype("str"))


def among_measurements(name, cells):
    return table(p=MEASURED["p"], **{name: cells}, q=MEASURED["q"])


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("PatientID", RANDOM.choice(10**6, N, False), Role.ID),
        ("userid", RANDOM.choice(10**6, N, False), Role.ID),
        ("tube", [f"T-{n}" for n in range(N)], Role.ID),
        ("mouse_id", np.arange(N) // 5, Role.DISPLAY),
        ("n", np.arange(N), Role.DISPLAY),
        ("n", RANDOM.permutation(N), Role.DISPLAY),
        ("n", np.arange(N) % 20, Role.DISPLAY),
        (
            "seen",
            pd.date_range("2024-01-01", periods=6).repeat(10).strftime("%d/%m/%Y"),
            Role.DISPLAY,
        ),
        ("seen", pd.date_range("2024-01-01", periods=N).strftime("%Y-%m-%d %H:%M"), Role.DISPLAY),
        ("created", RANDOM.integers(1.6e9, 1.7e9, N), Role.DISPLAY),
        ("Batch", RANDOM.integers(1, 4, N), Role.DISPLAY),
        ("plate_name", RANDOM.choice(list("AB"), N), Role.DISPLAY),
        ("true class", RANDOM.integers(0, 3, N), Role.LABEL),
        ("label", ["a", "b", "c"] + [""] * (N - 3), Role.LABEL),
        ("colour", RANDOM.choice(["red", "green"], N), Role.CATEGORY),
        ("acid", RANDOM.normal(size=N), Role.NUMBER),
        ("shape index", RANDOM.normal(size=N), Role.NUMBER),
        ("income", np.sort(RANDOM.choice(10**5, N, False)), Role.NUMBER),
        ("level", ["<0.01"] * 30 + ["n.d."] * 10 + list(MEASURED["r"][:20]), Role.NUMBER),
    ],
)
def test_a_column_gets_its_role(name, cells, role):
    roles = guess_schema(among_measurements(name, cells)).roles
    assert roles == {"p": Role.NUMBER, name: role, "q": Role.NUMBER}


@pytest.mark.parametrize("cells", [RANDOM.choice(["x", "yy"], N), RANDOM.integers(3, 9, N)])
def test_the_odd_one_out_at_the_end_is_the_label(cells):
    assert guess_schema(table(**MEASURED, verdict=cells)).label_column == "verdict"


def test_texts_are_not_swamped_by_their_details():
    dataset = table(
        channel=RANDOM.choice(["mail", "chat"], N), body=SENTENCES, stars=RANDOM.integers(1, 6, N)
    )
    schema = guess_schema(dataset)
    assert schema.columns(Role.TEXT, Role.NUMBER, Role.CATEGORY) == ["body"]


def test_known_roles_are_kept_and_the_rest_is_guessed_around_them():
    dataset = table(id=range(N), title=SENTENCES, **MEASURED)
    schema = guess_schema(dataset, {"title": Role.TEXT, "p": Role.ID})
    assert (schema.id_column, schema.columns(Role.TEXT, Role.NUMBER)) == ("p", ["title"])
    with pytest.raises(InputError, match="no column 'nope'"):
        guess_schema(dataset, {"nope": Role.ID})


def test_an_earlier_map_is_used_as_the_map():
    schema = guess_schema(table(p=MEASURED["p"], UMAP_1=MEASURED["q"], UMAP_2=MEASURED["r"]))
    assert list(schema.roles.values()) == [Role.NUMBER, Role.MAP_X, Role.MAP_Y]


def test_a_new_file_keeps_the_chosen_roles_and_adds_no_features():
    chosen = Schema(
        {"p": Role.NUMBER, "q": Role.DISPLAY, "gone": Role.NUMBER}, logged=("p", "gone")
    )
    schema = carry_over(chosen, table(**MEASURED))
    assert (schema.columns(Role.NUMBER), schema.logged) == (["p"], ("p",))
    assert Schema.from_dict(schema.to_dict()) == schema


def test_ids_are_kept_as_typed(read):
    typed = ["007", "7", "1E3", "NA", "None", "9007199254740993", "", "9007199254740992"]
    dataset = read("id,x\n" + "".join(f"{id},{row}.5\n" for row, id in enumerate(typed)))
    ids = assign_ids(dataset, guess_schema(dataset))
    assert ids.is_unique
    assert ids.delete(6).tolist() == [id for id in typed if id]
    assert dataset.table["id"].tolist() == typed


def test_repeated_ids_are_refused_with_their_rows():
    with pytest.raises(InputError, match="rows 1 and 3 both have the id 'a'"):
        assign_ids(table(id=list("aba")), Schema({"id": Role.ID}))


def test_one_axis_with_a_given_role_leaves_no_half_of_a_map():
    dataset = table(p=MEASURED["p"], UMAP_1=MEASURED["q"], UMAP_2=MEASURED["r"])
    assert set(guess_schema(dataset, {"UMAP_1": Role.NUMBER}).roles.values()) == {Role.NUMBER}
