import pandas as pd

from pairloom.insight.phrases import acronyms


def test_acronyms_keep_their_capitals_but_a_shouted_word_does_not():
    texts = ["which ATMs take GBP", "is gbp free", "is it free", "is it FREE", "free card", "HELP"]
    assert acronyms(pd.Series(texts)) == {"atms": "ATMs", "gbp": "GBP"}
