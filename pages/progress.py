"""Progress: when to stop answering, and how accurate the clusters are."""

from pairloom.ui.frame import frame
from pairloom.ui.progress import progress_page

progress_page(frame("Progress"))
