"""The stochastic K-means encoder, and the scores that say whether it helps."""

from pairloom.encode.alc import alc_score
from pairloom.encode.encoder import StochasticKMeansEncoder
from pairloom.encode.recipes import RECIPES

__all__ = ["RECIPES", "StochasticKMeansEncoder", "alc_score"]
