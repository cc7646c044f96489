import time

import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema, build_features, carry_over, guess_schema

N = 120
RANDOM = np.random.default_rng(0)
MEASURED = {name: RANDOM.normal(50, 9, N).round(2) for name in "pqrs"}
PHRASES = {
    "en": "parcel late courier refund invoice price login password account",
    "ru": "посылка курьер доставка возврат счёт цена логин пароль почта",
    "ar": "الطرد التوصيل متأخر استرداد فاتورة السعر حساب كلمة البريد",
    "hi": "पार्सल देरी कूरियर वापसी रसीद कीमत खाता पासवर्ड ईमेल",
    "ko": "택배 배송 지연 환불 청구서 가격 로그인 비밀번호 계정",
    "zh": "包裹 物流 延迟 退款 发票 价格 登录 密码 邮箱",
    "ja": "荷物が 配達の 遅延を 返金を 請求が 価格の ログインの パスワードを メールが",
    "th": "พัสดุ ขนส่ง ล่าช้า เงิน ใบเสร็จ ราคา บัญชี รหัส อีเมล",
    "emoji": "📦 🚚 🐌 💶 🧾 💳 🔑 🔒 📧",
}


def table(**columns):
    return Dataset("table", pd.DataFrame(columns).astype("str").fillna(""))


def roles(**columns):
    return guess_schema(table(**columns)).roles


def whole(low, high, unique=False):
    return low + RANDOM.choice(high - low, N, not unique)


def texts(language, length):
    gap = "" if language in ("zh", "ja", "th", "emoji") else " "
    return [gap.join(RANDOM.choice(PHRASES[language].split(), length)) for _ in range(N)]


@pytest.mark.parametrize("place", ["first", "middle", "last"])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("reaction_time", whole(1950, 4000)),
        ("time", whole(2000, 90_000, unique=True)),
        ("income_per_year", whole(20_000, 90_000)),
        ("miles per year", whole(1900, 2100)),
        ("ID2", whole(0, 40)),
        ("ID3", whole(100, 90_000, unique=True)),
        ("Id1", MEASURED["p"] / 7),
        ("pipe ID", MEASURED["p"] / 7),
        ("uric_acid", whole(200_000, 900_000, unique=True)),
        ("lipid", whole(100, 9000, unique=True)),
        ("NO", whole(5, 300)),
        ("copy_number", whole(0, 300)),
        ("cell number", whole(1000, 900_000, unique=True)),
        ("lines_of_code", whole(1000, 9000)),
        ("minutes on phone", whole(100, 999)),
        ("phone_calls", whole(0, 30)),
        ("colonies_per_plate", whole(0, 30)),
        ("home_run", whole(0, 12)),
        ("hours_study", whole(0, 12)),
        ("count", whole(0, 8)),
        ("phase", whole(0, 8) * 45),
        ("n_species", whole(0, 12)),
        ("age_at_diagnosis", whole(30, 60)),
        ("sales_target", whole(10, 30)),
        ("target", whole(10, 30) * 100),
        ("dose", RANDOM.choice([100, 250, 500], N)),
        ("children", whole(0, 4)),
        ("height", np.sort(whole(150, 200))),
        ("income", np.sort(whole(1000, 90_000, unique=True))),
        ("charge", RANDOM.uniform(1, 9, N) * 1e-19),
        ("mass", 1e9 + RANDOM.normal(size=N).round(2)),
    ],
)
def test_a_measurement_stays_one_whatever_its_name(name, cells, place):
    columns = list(MEASURED.items())
    columns.insert({"first": 0, "middle": 2, "last": 4}[place], (name, cells))
    assert set(roles(**dict(columns)).values()) == {Role.NUMBER}


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("column 1", np.sort(whole(0, 5000, unique=True)), Role.DISPLAY),
        ("Unnamed: 0", whole(0, 5000, unique=True), Role.DISPLAY),
        ("Unnamed: 0.1", whole(0, 5000, unique=True), Role.DISPLAY),
        ("X", np.sort(whole(0, 5000, unique=True)), Role.DISPLAY),
        ("Zeile", np.sort(whole(0, 400, unique=True)), Role.DISPLAY),
        ("obs", whole(0, 400, unique=True), Role.DISPLAY),
        ("No.", np.arange(N) + 1, Role.ID),
        ("order_no", whole(100_000, 999_999, unique=True), Role.ID),
        ("seq_batch", whole(1, 6), Role.DISPLAY),
        ("sample_id", np.arange(N) / 10 + 1, Role.ID),
        ("smoker", whole(0, 2), Role.CATEGORY),
        ("sex", whole(1, 3), Role.CATEGORY),
        ("Region", whole(1, 6), Role.CATEGORY),
        ("Artikel", RANDOM.choice([4711, 1203, 8842, 5120], N), Role.CATEGORY),
        ("status_code", RANDOM.choice([200, 400, 500], N), Role.CATEGORY),
        ("area", RANDOM.choice(["01", "02", "17"], N), Role.CATEGORY),
        ("postal_code", whole(10_000, 99_999), Role.DISPLAY),
        ("seen", 20240100 + whole(1, 29), Role.DISPLAY),
        ("birth_year", whole(1940, 2000), Role.DISPLAY),
        ("total", RANDOM.choice([1.0, 0.9999999999999999, 1.0000000000000002], N), Role.DISPLAY),
        ("single", RANDOM.choice([3.0, 2.9999998, 3.0000002], N), Role.DISPLAY),
        ("percent", RANDOM.choice([99.9, 100, 100, 100.1], N), Role.DISPLAY),
        ("residual", RANDOM.choice([0, 2.220446e-16, -1.110223e-16], N), Role.DISPLAY),
    ],
)
def test_numbers_that_are_not_amounts(name, cells, role):
    assert roles(**{name: cells}, **MEASURED) == {name: role} | dict.fromkeys("pqrs", Role.NUMBER)


def test_a_flag_at_the_end_is_not_the_label():
    assert roles(**MEASURED, smoker=whole(0, 2))["smoker"] == Role.CATEGORY


def test_rounding_noise_is_left_out_even_when_chosen():
    dataset = table(p=MEASURED["p"], total=RANDOM.choice([1.0, 0.9999999999999999], N))
    assert build_features(dataset, Schema(dict.fromkeys(dataset.table, Role.NUMBER))).names == ["p"]


def test_exported_columns_are_only_shown_but_the_users_own_confidence_is_compared():
    ours = {"cluster": whole(1, 5), "cluster_name": ["a", "b"] * 60, "confidence": RANDOM.random(N)}
    twice = {f"{name}_original": cells for name, cells in ours.items()}
    assert Schema(roles(**MEASURED, **twice, **ours)).columns(Role.DISPLAY) == [*twice, *ours]
    found = roles(**MEASURED, confidence_original=RANDOM.random(N), **ours)
    assert found["confidence_original"] == Role.NUMBER


def test_rare_genes_among_many_stay_counts():
    genes = {f"gene{n}": RANDOM.poisson(0.05 if n % 2 else 5, N) for n in range(60)}
    assert set(roles(**genes).values()) == {Role.NUMBER}


@pytest.mark.parametrize("language", PHRASES)
def test_text_in_any_script_is_compared(language):
    assert roles(body=texts(language, 6), stars=whole(1, 6)) == {
        "body": Role.TEXT,
        "stars": Role.DISPLAY,
    }
    phrases = list(dict.fromkeys(texts(language, 2)))
    assert roles(keyword=phrases, volume=whole(9, 999)[: len(phrases)])["keyword"] == Role.TEXT
    found = roles(**MEASURED, body=texts(language, 6))
    assert found == dict.fromkeys("pqrs", Role.NUMBER) | {"body": Role.TEXT}


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("Sample ID", [f"wild type liver {n}" for n in range(N)], Role.ID),
        ("sample", [f"wild type liver {n}" for n in range(N)], Role.ID),
        ("tube", [f"mouse liver {n}" for n in range(N)], Role.DISPLAY),
        ("subject", texts("en", 6), Role.TEXT),
        ("subject", ["maths", "art"] * (N // 2), Role.CATEGORY),
    ],
)
def test_a_name_settles_whether_words_are_ids(name, cells, role):
    assert roles(p=MEASURED["p"], **{name: cells}, q=MEASURED["q"])[name] == role


def test_notes_do_not_displace_two_measurements():
    found = roles(p=MEASURED["p"], q=MEASURED["q"], note=texts("en", 6))
    assert list(found.values()) == [Role.NUMBER, Role.NUMBER, Role.TEXT]


@pytest.mark.parametrize("filler", ["", "No comment"])
def test_a_question_that_few_answered_is_still_text(filler):
    answers = texts("en", 6)[:25] + [filler] * (N - 25)
    assert roles(age=whole(18, 80), answer=answers)["answer"] == Role.TEXT


@pytest.mark.parametrize(
    "parts",
    [
        ["Ann Bo Cy Di Ed Flo Gus Hal Ida Jo", " ", "Lee Kim Roy Day Fox Orr Ash Poe Tan Vo"],
        ["Ann Bo Cy Di Ed Flo Gus Hal", " van ", "Dam Eck Loo Gogh Dijk Berg Os Pelt"],
        ["Acer Salix Pinus Rosa Ulmus Alnus Tilia", " ", "alba nigra rubra minor major nana lutea"],
        ["王 李 张 刘 陈 杨 黄 赵 周 吴", "", "伟 芳 娜 敏 静 秀英 丽 强 磊 军"],
    ],
)
def test_names_are_not_text(parts):
    names = [first + parts[1] + last for first in parts[0].split() for last in parts[2].split()]
    n = len(names)
    found = roles(age=whole(18, 80)[:n], who=names, height=whole(150, 200)[:n])
    assert found == {"age": Role.NUMBER, "who": Role.DISPLAY, "height": Role.NUMBER}


def test_unique_names_in_the_first_column_are_the_ids():
    names = [f"{a}nn {b}ee" for a in "ABCDEFGHIJ" for b in "ABCDEFGHIJKL"]
    assert roles(who=names, p=MEASURED["p"]) == {"who": Role.ID, "p": Role.NUMBER}


def test_rare_remarks_do_not_displace_a_measurement():
    found = roles(p=MEASURED["p"], remark=texts("en", 6)[:10] + [""] * (N - 10))
    assert found == {"p": Role.NUMBER, "remark": Role.DISPLAY}


def test_wide_tables_take_linear_time():
    def seconds(width):
        dataset = Dataset("wide", pd.DataFrame(RANDOM.poisson(3, (20, width))).add_prefix("g"))
        start = time.process_time()
        build_features(dataset, carry_over(guess_schema(dataset), dataset))
        return time.process_time() - start

    assert seconds(1600) < 20 * seconds(200)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("SpO2", RANDOM.choice([98, 99, 100, 100, 100], N), Role.NUMBER),
        ("purity", RANDOM.choice([99.1, 99.5, 100, 100, 100], N), Role.NUMBER),
        ("days in store", whole(0, 12), Role.NUMBER),
        ("red channel", whole(0, 40), Role.NUMBER),
        ("index", whole(20, 90), Role.NUMBER),
        ("sum", (1 + RANDOM.normal(0, 1e-6, N)).round(7), Role.DISPLAY),
        ("supply", RANDOM.choice([3.3] * 6 + [3.3001, 3.2999], N), Role.DISPLAY),
        ("Unnamed: 0", np.sort(whole(0, 9000, unique=True)), Role.DISPLAY),
        ("Notes", RANDOM.choice(["", "", "haemolysed", "re-run"], N), Role.DISPLAY),
        ("ward", whole(1, 6), Role.CATEGORY),
    ],
)
def test_columns_amid_measurements(name, cells, role):
    assert roles(p=MEASURED["p"], **{name: cells}, q=MEASURED["q"])[name] == role


@pytest.mark.parametrize("name", ["Kundennummer", "Artikelnr", "样品编号", "invoice"])
def test_serial_numbers_in_the_first_column_are_ids(name):
    assert roles(**{name: whole(10_000, 99_999, unique=True)}, **MEASURED)[name] == Role.ID


def phrases(pattern, words):
    return [pattern.format(*RANDOM.choice(words.split(), 3, False)) for _ in range(N)]


def test_titles_tags_and_short_german_sentences_are_text():
    nouns = "Paket Kurier Karton Preis Rechnung Karte Konto Fehler"
    for cells in (phrases("{} {} {}", nouns), phrases("{};{};{}", nouns.lower())):
        assert roles(cells=cells, stars=whole(1, 6))["cells"] == Role.TEXT
    assert roles(**MEASURED, cells=phrases("{} {} ohne {}", nouns))["cells"] == Role.TEXT


def test_our_confidence_is_not_compared_once_the_cluster_numbers_are_deleted():
    found = roles(**MEASURED, cluster_name=["a", "b"] * 60, confidence=RANDOM.random(N))
    assert found["confidence"] == Role.DISPLAY
