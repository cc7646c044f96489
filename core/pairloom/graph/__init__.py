"""From feature vectors to a neighbour graph and its smooth functions."""
