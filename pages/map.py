"""The map: link points, answer questions and watch the clusters follow."""

from pairloom.ui.frame import frame
from pairloom.ui.map import workbench

workbench(frame("Map"))
