"""Encoder: compact features from many K-means runs, and whether they help."""

from pairloom.ui.encoder import encoder_page
from pairloom.ui.frame import frame

encoder_page(frame("Encoder"))
