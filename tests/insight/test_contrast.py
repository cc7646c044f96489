import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from pairloom.insight.centres import members_by_cluster
from pairloom.insight.contrast import (
    CategoryContrast,
    NumberContrast,
    Sample,
    keywords,
    strongest_traits,
)


def whole(labels):
    return Sample.from_members(members_by_cluster(labels), 10_000)


@pytest.mark.parametrize("seed", range(3))
def test_number_contrast_matches_mann_whitney_with_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice([-1, 0, 2, 5], 300)
    values = np.where(rng.random(300) < 0.1, np.nan, (rng.normal(size=300) + labels).round())
    sample = whole(labels)
    contrast = NumberContrast("mass", values[sample.rows], sample)
    for group, cluster in enumerate([0, 2, 5]):
        known = ~np.isnan(values) & (labels >= 0)
        inside, outside = values[known & (labels == cluster)], values[known & (labels != cluster)]
        wins = mannwhitneyu(inside, outside).statistic
        assert contrast.effect[group] == pytest.approx(2 * wins / len(inside) / len(outside) - 1)
        assert float(contrast.trait(group).value) == np.median(inside)
        assert float(contrast.trait(group).elsewhere) == np.median(outside)


def test_a_sample_stands_for_uneven_clusters():
    labels = np.repeat([0, 1, 2], [90_000, 9_970, 30])
    sample = Sample.from_members(members_by_cluster(labels), 3000)
    assert np.bincount(sample.groups).tolist() == [1000, 1000, 30]
    trait = CategoryContrast("site", (labels[sample.rows] > 0) * 1, ["A", "B"], sample).trait(2)
    assert trait.sentence == "site is B in 100% (10% elsewhere)"


def test_noise_constants_and_empty_columns_are_not_traits():
    rng = np.random.default_rng(0)
    sample = whole(np.repeat([0, 1], 50))
    contrasts = [
        NumberContrast("noise", rng.normal(size=100), sample),
        NumberContrast("constant", np.ones(100), sample),
        NumberContrast("empty", np.full(100, np.nan), sample),
        CategoryContrast("blank", np.full(100, -1), [], sample),
        CategoryContrast("coin", rng.integers(2, size=100), ["heads", "tails"], sample),
        NumberContrast("mass (g)", np.repeat([3700.0, 5050.0], 50), sample),
    ]
    assert [trait.sentence for trait in strongest_traits(contrasts, 1, 5)] == [
        "higher mass (g): 5,050 (3,700 elsewhere)"
    ]


def test_equal_medians_fall_back_on_means():
    sample = whole(np.repeat([0, 1], 100))
    counts = np.r_[np.zeros(160), np.full(40, 5.0)]
    trait = NumberContrast("visits", counts, sample).trait(1)
    assert trait.sentence == "higher visits: 2 on average (0 elsewhere)"


def test_a_lone_cluster_has_no_traits():
    sample = whole(np.zeros(10, int))
    contrasts = [
        NumberContrast("x", np.arange(10.0), sample),
        CategoryContrast("kind", np.zeros(10, int), ["a"], sample),
    ]
    assert strongest_traits(contrasts, 0, 3) == []


def test_keywords_leave_out_what_every_cluster_says():
    texts = pd.Series(["My bank card is lost", "bank card stolen"] * 5 + ["the bank refund"] * 10)
    sample = whole(np.repeat([0, 1], 10))
    cards, refunds = keywords(texts, sample, 5)
    assert list(cards.items()) == [("card", (1, 0)), ("lost", (0.5, 0)), ("stolen", (0.5, 0))]
    assert refunds == {"refund": (1, 0)}
    assert keywords(pd.Series([""] * 20), sample, 5) == [{}, {}]
