"""The browser's side of the map's conversation, without a browser."""

import itertools
import json

import numpy as np

from pairloom.data import Dataset, Role, Schema
from pairloom.project import Project
from pairloom.ui.map.reply import respond
from pairloom.ui.map.session import MapSession

OWN_MAP = {"id": Role.ID, "x": Role.NUMBER, "y": Role.NUMBER, "u": Role.MAP_X, "v": Role.MAP_Y}
UIDS = itertools.count()


class Browser:
    def __init__(self, table, n_clusters=4, **roles):
        dataset = Dataset("t", table.assign(u=table["x"], v=table["y"]))
        self.project, self.session = (
            Project.in_memory(dataset, Schema(OWN_MAP | roles), n_clusters),
            MapSession(),
        )
        self.send()

    def event(self, **fields):
        return {"uid": str(next(UIDS)), "data": self.project.source.key, **fields}

    def send(self, *events, have=None, **view):
        view = {"data": self.project.source.key, **view}
        mail = {
            "project": self.project.id,
            "events": list(events),
            "view": view,
            "have": have or {},
        }
        reply = respond(self.project, "Ann", self.session, mail)
        start = 4 + int.from_bytes(reply[:4], "little")
        self.header, self.arrays = json.loads(reply[4:start]), {}
        for name, dtype, length in self.header["arrays"]:
            self.arrays[name] = np.frombuffer(reply[start : start + length], dtype)
            start += length
        return self.header["html"] | {"panel": self.header["panel"]}
