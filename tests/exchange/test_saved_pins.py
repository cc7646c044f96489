import pandas as pd

from pairloom.exchange.saved_clusters import read_saved, write_saved
from pairloom.project.changes import Pin
from pairloom.project.restoring import COLUMNS, SavedClusters


def test_a_bundle_remembers_which_labels_were_asked_for():
    pins = [Pin(code, 0, "label", "Ann", "2027-01-04", asked=bool(code)) for code in (0, 1)]
    saved = SavedClusters(pd.DataFrame(0, ["a", "b"], list(COLUMNS)), [], pins, "auto")
    assert read_saved(write_saved(saved).decode()).pins == pins
