"""Where each row is drawn. The map is for looking at: the clustering never reads it."""

from pairloom.layout.final import compile_umap, umap_layout
from pairloom.layout.learned import learned_layout
from pairloom.layout.provisional import provisional_layout

__all__ = ["compile_umap", "learned_layout", "provisional_layout", "umap_layout"]
