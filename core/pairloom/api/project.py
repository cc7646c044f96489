"""The object that `pairloom.open` returns."""

import os
from collections.abc import Callable, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import numpy as np
import pandas as pd

from pairloom.api import exporting
from pairloom.api.loading import as_dataset, bring_back_work
from pairloom.api.showing import AppServer, present
from pairloom.data import Dataset, carry_over, column_text
from pairloom.data.wording import listed
from pairloom.errors import InputError
from pairloom.exchange.formats.sheet import csv_table
from pairloom.exchange.importing import import_file
from pairloom.exchange.pair_export import pair_frame
from pairloom.exchange.rows import cluster_columns
from pairloom.project import Commands, Kind, Library, Project, Snapshot
from pairloom.project.changes import ByHand
from pairloom.project.implied import asserted_pairs
from pairloom.project.pictures import with_kept_pictures

Ids = Iterable[str] | str


class OpenProject:
    """Rows are named by their ids, and clusters by the numbers on screen.

    Each call that edits is one undo step. One that cannot be done raises `InputError` and changes
    nothing.
    """

    def __init__(self, library: Library, project: Project, author: str) -> None:
        assert project.path
        self.path, self.author = project.path, author
        self._library = library
        self._open: Project | None = project
        self._server: AppServer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Pairloom project {str(self.path)!r}>"

    def close(self) -> None:
        if self._server:
            self._server.stop()
        self._library.close()
        self._open = None

    def rows(self) -> pd.DataFrame:
        """Return each row's `cluster`, `cluster_name` and `confidence`, by id."""
        return pd.DataFrame(cluster_columns((now := self._now).placement, now), _index(now.ids))

    def new_rows(self) -> pd.DataFrame:
        """Return the rows that came with the latest data, with `novel` for those unlike any."""
        return self.rows().assign(novel=(now := self._now).novel)[now.new]

    def clusters(self) -> pd.DataFrame:
        """Return each cluster's `name` (empty if it has none), `rows` and `locked`, by number."""
        now = self._now
        columns = {
            "name": [now.names.get(cluster, "") for cluster in now.sizes],
            "rows": list(now.sizes.values()),
            "locked": [cluster in now.locked for cluster in now.sizes],
        }
        for title, texts in {"theme": now.themes, "description": now.descriptions}.items():
            if texts:
                columns[title] = [texts.get(cluster, "") for cluster in now.sizes]
        return pd.DataFrame(columns, pd.Index(now.clusters, name="cluster") + 1)

    def pairs(self) -> pd.DataFrame:
        """Return what people have asserted, with the columns of the `csv` format."""
        return csv_table(pair_frame([*asserted_pairs(now := self._now), *now.unmatched]))

    def question(self) -> tuple[str, str] | None:
        """Return the two rows most worth asking about."""
        rows = (now := self._now).question
        return None if rows is None else (now.ids[rows[0]], now.ids[rows[1]])

    def next_row(self) -> str | None:
        """Return the row most worth naming."""
        row = (now := self._now).row_to_label
        return None if row is None else now.ids[row]

    def additions(self, cluster: int) -> list[str]:
        """Return the rows that seem to belong in a cluster but are not in it, likeliest first."""
        return (now := self._now).ids[now.additions(self._cluster(cluster))].tolist()

    def predict(self, data: Any, **reading: Any) -> pd.DataFrame:
        """Like `rows`, for other data, with `novel` too. The project does not change."""
        now, new = self._now, self._read(data, reading)
        named = (column := now.source.schema.id_column) and column in new.table
        ids = column_text(new, str(column)) if named else pd.RangeIndex(1, new.n_rows + 1)
        return pd.DataFrame(cluster_columns(now.place(new), now), _index(ids))

    def link(self, a: str, b: str, same: bool) -> None:
        """Say that two rows belong together, or apart."""
        if not isinstance(same, bool | np.bool_):
            raise InputError(f"same must be True or False; got {same!r}.")
        first, second = self._project.ids[self._rows([a, b])]
        self._edit(Kind.PAIR, Commands.link, first, second, bool(same), False)

    def skip(self, a: str, b: str) -> None:
        """Answer a question with "not sure", so that it is not asked again."""
        self._edit(Kind.SKIP, Commands.answer, *self._project.ids[self._rows([a, b])], None)

    def unlink(self, a: str, b: str) -> None:
        """Remove the pair between two rows."""
        if not self._commands.remove([(str(a), str(b), same) for same in (True, False)]):
            raise InputError(f"There is no pair between rows {a} and {b}.")
        self._project.prepare()

    def label(self, ids: Ids, name: str) -> None:
        """Put rows under a name, new or known."""
        self._edit(Kind.LABEL, Commands.label, self._rows(ids), name)

    def name(self, cluster: int, text: str) -> None:
        self._edit(Kind.NAME, Commands.name, self._cluster(cluster), text)

    def lock(self, cluster: int) -> None:
        """Sign a cluster off: from now on, rows join or leave it only by hand."""
        self._edit(Kind.LOCK, Commands.lock, self._cluster(cluster))

    def unlock(self, cluster: int) -> None:
        self._edit(Kind.UNLOCK, Commands.unlock, self._cluster(cluster))

    def split(self, cluster: int) -> int:
        """Divide a cluster in two, and return the number of the new part."""
        before = set(self._now.clusters)
        self._edit(Kind.SPLIT, Commands.split, self._cluster(cluster))
        return min(set(self._project.clustering().clusters) - before) + 1

    def merge(self, first: int, second: int) -> None:
        self._edit(Kind.MERGE, Commands.merge, self._cluster(first), self._cluster(second))

    def move(self, ids: Ids, cluster: int) -> None:
        self._edit(Kind.MOVE, Commands.move, self._rows(ids), self._cluster(cluster))

    def group(self, ids: Ids) -> None:
        self._edit(Kind.GROUP, Commands.group, self._rows(ids))

    def keep_apart(self, first: Ids, second: Ids) -> None:
        self._edit(Kind.APART, Commands.keep_apart, self._rows(first), self._rows(second))

    def set_aside(self, ids: Ids) -> None:
        self._edit(Kind.ASIDE, Commands.set_aside, self._rows(ids))

    def put_back(self, ids: Ids) -> None:
        self._edit(Kind.RESTORE, Commands.put_back, self._rows(ids))

    def set_clusters(self, count: int | str) -> None:
        """Ask for this many clusters, or "auto"."""
        wanted = int(count) if isinstance(count, Integral) else count
        self._edit(Kind.COUNT, Commands.set_count, wanted)

    def recluster(self) -> None:
        """Let the engine make its guesses afresh."""
        self._edit(Kind.RECLUSTER, Commands.recluster)

    def import_pairs(self, path: str | os.PathLike[str]) -> None:
        """Bring in a constraint file, a table of clusters or a bundle."""
        self._edit(Kind.IMPORT, import_file, Path(path))

    def replace(self, data: Any, **reading: Any) -> None:
        """Turn to a corrected or re-sorted table."""
        new, source = self._read(data, reading), self._now.source
        self._commands.replace(new, carry_over(source.schema, with_kept_pictures(new, source)))
        self._project.prepare()

    def append(self, data: Any, **reading: Any) -> None:
        """Add further rows."""
        self._commands.append(self._read(data, reading))
        self._project.prepare()

    def undo(self) -> None:
        if self._commands.undo() is None:
            raise InputError(f"{self.author} has nothing to undo.")
        self._project.prepare()

    def redo(self) -> None:
        if self._commands.redo() is None:
            raise InputError(f"{self.author} has nothing to redo.")
        self._project.prepare()

    def rename(self, title: str) -> None:
        """Change the name under which the app lists the project. This is not an undo step."""
        self._project.rename(title)

    def export(self, format: str, path: str | os.PathLike[str]) -> None:
        """Write what `pairloom export` writes."""
        bring_back_work(self._library, self._project)
        exporting.export(self._project, format, Path(path))

    def show(self) -> str:
        """Serve the app on this project until `close`, show it, and return its address."""
        page = f"/map?project={quote(self._project.id)}"
        if self._server is None or not self._server.running:
            self._server = AppServer(self._library.folder)
        present(url := self._server.url + page)
        return url

    @property
    def _project(self) -> Project:
        if self._open is None:
            raise InputError("The project is closed. Open its path again.")
        return self._open

    @property
    def _now(self) -> Snapshot:
        bring_back_work(self._library, self._project)
        return self._project.snapshot()

    @property
    def _commands(self) -> Commands:
        return Commands(self._project, self.author)

    def _edit(self, kind: Kind, command: Callable[..., object], *given: Any) -> None:
        if not command(self._commands, *given):
            # A script cannot see that a call changed nothing; its undo must not hit another.
            self._project.commit(self.author, kind, [ByHand()])
        if self._project.clustering().awaits_engine:
            self._project.prepare()

    def _rows(self, ids: Ids) -> np.ndarray:
        many = isinstance(ids, Iterable) and not isinstance(ids, str)
        wanted = [str(each) for each in ids] if many else [str(ids)]
        rows = self._project.clustering().rows_of(wanted)
        if unknown := [each for each, row in zip(wanted, rows, strict=True) if row < 0]:
            raise InputError(f"No row has the id {listed(unknown)}.")
        return rows

    def _cluster(self, number: Any) -> int:
        shown = [cluster + 1 for cluster in self._now.clusters]
        if number is pd.NA or number not in shown:
            known = ", ".join(map(str, shown[:20])) + ("…" if shown[20:] else ".")
            raise InputError(f"There is no cluster {number!r}. The clusters are {known}")
        return int(number) - 1

    def _read(self, data: Any, reading: dict[str, Any]) -> Dataset:
        return as_dataset(data, reading, like=self._now.source.dataset)


def _index(ids: pd.Index | pd.Series) -> pd.Index:
    return pd.Index(ids).astype("str").rename("id")
