"""Two clusters, themes or selections side by side, with what tells them apart."""

from pairloom.ui.compare import compare_page
from pairloom.ui.frame import frame

compare_page(frame("Compare"))
