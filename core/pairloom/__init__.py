"""Clustering with a human in the loop."""
