import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import StandardScaler

from pairloom.data import (
    EXAMPLES,
    Dataset,
    Role,
    Schema,
    build_features,
    column_codes,
    guess_schema,
    load_example,
    own_coordinates,
    skewed_columns,
)
from pairloom.errors import InputError

RANDOM = np.random.default_rng(0)


def table(**columns):
    return Dataset("table", pd.DataFrame(columns).astype("str").fillna(""))


def all_as(role, dataset, **choices):
    return build_features(dataset, Schema(dict.fromkeys(dataset.table, role), **choices))


def test_numbers_match_scikit_learn_and_the_report_counts_what_was_not_read():
    values = RANDOM.normal(size=(40, 2)) * [1, 1000] + [0, 1e9]
    values[:3, 0] = np.nan
    dataset = table(a=["n.d.", "<0.01", "", *values[3:, 0]], b=values[:, 1], flat=[1] * 40)
    features = all_as(Role.NUMBER, dataset)
    expected = StandardScaler().fit_transform(
        SimpleImputer(strategy="median").fit_transform(values)
    )
    np.testing.assert_allclose(features.matrix, expected, atol=1e-5)
    report = " ".join(features.report)
    assert "Could not read 2 cells of 'a' as a number ('n.d.' and '<0.01')" in report
    assert "Filled 3 gaps" in report
    assert "Left out 'flat'" in report


def test_pixels_in_columns_keep_their_shared_scale():
    pixels = load_example("digits")[0].vectors[:300]
    features = all_as(Role.NUMBER, Dataset("pixels", pd.DataFrame(pixels).add_prefix("p")))
    spread = pixels.std(axis=0)
    ratios = features.matrix.std(axis=0) / spread[spread > 0]
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)


def test_vectors_in_mixed_units_are_standardised():
    vectors = RANDOM.uniform(1, 2, size=(50, 4)) * [1, 1, 1, 1000]
    matrix = build_features(Dataset("v", pd.DataFrame(index=range(50)), vectors), Schema()).matrix
    np.testing.assert_allclose(matrix.std(axis=0), 1, rtol=1e-4)


def test_a_log_scale_evens_out_a_skewed_column():
    logs = RANDOM.normal(size=300) * 2
    dataset = table(price=np.exp(logs), even=logs)
    assert skewed_columns(dataset, ["price", "even"]) == ["price"]
    matrix = all_as(Role.NUMBER, dataset, logged=("price",)).matrix
    assert np.corrcoef(matrix[:, 0], logs)[0, 1] > 0.99


def test_categories_ignore_case_spaces_and_the_spelling_of_gaps():
    dataset = table(kind=["Male", " male ", "MALE.", "NA", "", "Aa", "aa", "none", "10", "9"])
    codes, names = column_codes(dataset, "kind")
    assert names == ["9", "10", "Aa", "Male", "aa", "none"]
    assert codes.tolist() == [3, 3, 3, -1, -1, 2, 4, 5, 1, 0]
    matrix = all_as(Role.CATEGORY, dataset).matrix
    np.testing.assert_array_equal(matrix @ matrix.T > 0, codes[:, None] == codes)


@pytest.mark.parametrize(
    ("length", "options"), [(6, {"analyzer": "char_wb", "ngram_range": (3, 3)}), (80, {})]
)
def test_words_match_scikit_learn(length, options):
    words = ["".join(RANDOM.choice(list("abcdé"), RANDOM.integers(2, 7))) for _ in range(200)]
    texts = [" ".join(RANDOM.choice(words, length)) for _ in range(30)] + [""] * 9
    expected = TfidfVectorizer(min_df=2, sublinear_tf=True, **options).fit_transform(texts)
    matrix = all_as(Role.TEXT, table(text=[text.upper() + "!" for text in texts])).matrix
    np.testing.assert_allclose(matrix[:, :-1].toarray(), expected.toarray(), atol=1e-6)
    assert matrix[:, -1].nonzero()[0].tolist() == list(range(30, 39))


def test_text_counts_as_much_as_the_columns_and_new_rows_are_encoded_alike():
    support, _ = load_example("support")
    rows = support.table.assign(x=RANDOM.normal(size=support.n_rows))
    schema = Schema({"x": Role.NUMBER, "intent": Role.CATEGORY, "message": Role.TEXT})
    features = pickle.loads(pickle.dumps(build_features(replace(support, table=rows), schema)))
    text = np.array([name.startswith("theme") for name in features.names])
    variance = features.matrix.var(axis=0)
    assert variance[text].sum() == pytest.approx(variance[~text].sum(), rel=1e-3)

    later = Dataset("later", rows.iloc[5:9, ::-1].reset_index(drop=True))
    np.testing.assert_allclose(features.transform(later), features.matrix[5:9], atol=1e-5)
    assert np.isfinite(features.transform(table(x=[""], intent=["new"], message=[""]))).all()
    with pytest.raises(InputError, match="table lacks 'message'"):
        features.transform(table(x=[1], intent=["a"]))


@pytest.mark.parametrize("text", ["x\n1\n", "x,y\n1,a\n1,a\n", "text\nNA\n-\n", "id\na\nb\nc\n"])
def test_rows_that_nothing_tells_apart_get_a_message(read, text):
    dataset = read(text)
    with pytest.raises(InputError, match="nothing to tell its rows apart"):
        build_features(dataset, guess_schema(dataset))


@pytest.mark.parametrize(
    "text", ["x\n1\n2\n", "x\n1\n2\n3\n", "x,y\n1,5\n2,5\n9,5\n", "word\ncat\ncats\ndog\n"]
)
def test_tiny_tables_have_features(read, text):
    dataset = read(text)
    assert build_features(dataset, guess_schema(dataset)).matrix.shape[0] == dataset.n_rows


def test_own_coordinates_need_a_place_for_every_row():
    schema = Schema({"up": Role.MAP_Y, "across": Role.MAP_X})
    assert own_coordinates(table(up=[1, 2], across=[3, 4]), schema).tolist() == [[3, 1], [4, 2]]
    with pytest.raises(InputError, match="row 2: 'up' has no number"):
        own_coordinates(table(up=[1, ""], across=[3, 4]), schema)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_examples_neighbours_mostly_share_its_label(name):
    dataset, schema = load_example(name)
    codes, names = column_codes(dataset, schema.label_column)
    links = kneighbors_graph(build_features(dataset, schema).matrix, 3).tocoo()
    assert len(names) == EXAMPLES[name].n_clusters
    assert np.mean(codes[links.row] == codes[links.col]) > 0.85


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"sklearn", "numba", "PIL", "onnxruntime"}
    code = f"import sys, pairloom.data; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_very_small_numbers_still_tell_rows_apart():
    matrix = all_as(Role.NUMBER, table(p=[1e-200, 3e-200])).matrix
    np.testing.assert_allclose(matrix[:, 0], [-1, 1])


def test_a_second_libsvm_file_is_encoded_with_the_first_ones_numbering(read):
    first = read("1 0:1 2:5\n0 1:2 3:1\n1 1:4 2:3\n", "first.libsvm")
    features = build_features(
        first, Schema(dict.fromkeys(first.table.columns.drop("label"), Role.NUMBER))
    )
    later = features.transform(read("1 1:4 2:3\n0 1:2\n", "later.libsvm"))
    np.testing.assert_allclose(later[0], features.matrix[2])
