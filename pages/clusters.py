"""The clusters: what each one is, with naming, merging and splitting."""

from pairloom.ui.clusters import clusters_page
from pairloom.ui.frame import frame

clusters_page(frame("Clusters"))
