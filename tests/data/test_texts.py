import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema, build_features
from pairloom.insight.contrast import Sample, keywords


def features_of(texts):
    return build_features(Dataset("t", pd.DataFrame({"t": texts})), Schema({"t": Role.TEXT}))


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (["我的包裹还没到", "包裹被退回了"], ["我忘记了密码", "密码不对"], ["包裹", "密码"]),
        (
            ["荷物が届きません", "荷物はどこですか"],
            ["パスワードを忘れました", "ﾊﾟｽﾜｰﾄﾞが違います"],
            ["荷物", "パスワード"],
        ),
        (["พัสดุยังไม่มา", "พัสดุเสียหาย"], ["น้ำไม่ไหล", "ค่าน้ำแพงน้ำขุ่น"], ["พัสดุ", "น้ำ"]),
        (["पार्सल नहीं आया", "मेरा पार्सल"], ["पासवर्ड भूल गया", "नया पासवर्ड"], ["पार्सल", "पासवर्ड"]),
        (["so good👍🏽", "ok 👍👍"], ["I'm in 🇩🇪🇫🇷", "I'm 🇩🇪!"], ["👍", "🇩🇪"]),
    ],
)
def test_keywords_are_whole_words_in_any_script(first, second, words):
    texts = pd.Series(first * 5 + second * 5)
    sample = Sample.from_members({0: np.arange(10), 1: np.arange(10, 20)}, 100)
    assert [*map(list, keywords(texts, sample, 1))] == [[word] for word in words]


def test_an_emoji_weighs_as_much_as_a_word():
    matrix = features_of(["this 😀", "this 😡", "that 😀", "that 😡"]).matrix
    similar = (matrix @ matrix.T).toarray()
    assert similar[0, 2] >= similar[0, 1] > similar[0, 3]


def test_stock_answers_have_nothing_to_compare_but_short_real_ones_do():
    stock = ["", " ", "?!", "None", "No comment.", "NOPE", "n/a", "Nothing to add, thanks"]
    stock += ["I don't know", "Keine Angabe", "Rien à signaler", "没有意见", "特になし", "ไม่มีครับ"]
    stock += ["👍", "👍"]  # a word that only a copy shares
    real = ["No parking", "Nothing works", "Price", "more comments", "没有发票", "Nora", "nano"] * 3
    assert features_of(stock + real).blank.tolist() == [True] * len(stock) + [False] * len(real)
