"""A folder of projects."""

import getpass
import re
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from weakref import WeakValueDictionary

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.data import Dataset, Role, Schema
from pairloom.errors import InputError
from pairloom.numeric.memory import release_memory
from pairloom.numeric.progress import Progress
from pairloom.project.cache import ArrayCache
from pairloom.project.commands import check_method
from pairloom.project.nesting import Nest
from pairloom.project.pictures import forget_picture_paths
from pairloom.project.project import Project
from pairloom.project.source import Source
from pairloom.project.store import GONE, StorageError, Store, in_use
from pairloom.project.versions import Versions

SUFFIX, DRAFT = ".pairloom", ".part"
KEPT_OPEN = 4


def login_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "Me"


def check_settings(n_clusters: int | str, seed: int, method: str) -> None:
    if n_clusters != "auto" and n_clusters not in range(1, MAX_CLUSTERS + 1):
        raise InputError(
            f"The number of clusters must be auto, or from 1 to {MAX_CLUSTERS}; got {n_clusters}."
        )
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}; got {seed!r}.")
    check_method(method)


@dataclass(frozen=True)
class Listing:
    id: str
    name: str
    n_rows: int = 0
    edited_at: str = ""
    problem: str = ""
    """Why the project cannot be opened, if so."""
    parent: str | None = None


class Library:
    """Projects live in `folder/projects`. Everyone who opens one gets the same `Project`."""

    def __init__(
        self, folder: Path, cache: ArrayCache | None = None, max_projects: int | None = None
    ) -> None:
        self.folder, self.max_projects = folder, max_projects
        self.cache = cache or ArrayCache(folder / "cache")
        self._projects = folder / "projects"
        self._live: WeakValueDictionary[str, Project] = WeakValueDictionary()
        self._kept: OrderedDict[str, Project] = OrderedDict()
        self._lock = threading.Lock()
        for draft in self._projects.glob(f"*{DRAFT}"):
            if not in_use(draft):  # its writer was killed
                with suppress(OSError):
                    _remove(draft)

    def create(
        self,
        dataset: Dataset,
        schema: Schema,
        n_clusters: int | str,
        progress: Progress | None = None,
        seed: int = 0,
        method: str = "default",
    ) -> Project:
        check_settings(n_clusters, seed, method)
        n_clusters, seed = n_clusters if n_clusters == "auto" else int(n_clusters), int(seed)
        source = Source.new(dataset, schema)
        return self.add(source, dataset.name, n_clusters, progress, seed, method)

    def add(
        self,
        source: Source,
        name: str,
        n_clusters: int | str,
        progress: Progress | None = None,
        seed: int = 0,
        method: str = "default",
    ) -> Project:
        def write(draft: Path) -> None:
            with closing(Store.create(draft)) as store, store.transaction():
                store.describe(name, n_clusters, seed, method)
                Versions(store).add(source)

        def check_while_writing(draft: Path) -> None:
            with ThreadPoolExecutor(1) as pool:
                writing = pool.submit(write, draft)
                source.check(progress)
                writing.result()

        # A matrix takes long to write. Texts and pictures must first get their embeddings.
        dataset, texts = source.dataset, source.schema.columns(Role.TEXT)
        matrix_alone = dataset.vectors is not None and not dataset.images and not texts
        if not matrix_alone:
            source.check(progress)
        store = Store.open(self._add(check_while_writing if matrix_alone else write))
        Versions(store).attach(source)
        return self._keep(Project(store, self.cache, source))

    def adopt(self, path: Path, own_disk: bool = True) -> Project:
        """Copy in a project file from elsewhere, once it has proved readable.

        The paths of its pictures are kept only on its owner's `own_disk`.
        """

        def write(draft: Path) -> None:
            with closing(Store.open(path)) as original:
                original.copy_to(draft)
            try:
                with closing(Store.open(draft)) as store:  # Windows cannot delete an open file
                    Project(store, saves_results=False).close()
                with closing(Store.open(draft)) as store:
                    Versions(store).renew_keys()
                    if not own_disk:
                        forget_picture_paths(store)
            except StorageError as error:
                raise StorageError(str(error).replace(draft.name, path.name)) from error

        return self.open(self._add(write).stem)

    def open(self, project_id: str) -> Project:
        path = self.path_of(project_id)
        if not path.is_file():
            raise StorageError(GONE)
        project = self._live.get(project_id) or Project.from_file(
            path, self.cache, saves_results=True
        )
        project.refresh()
        return self._keep(project)

    def holds(self, path: Path) -> bool:
        return path.suffix == SUFFIX and path.resolve().parent == self._projects.resolve()

    def recent(self) -> list[Listing]:
        """List the projects, the most recently edited first. Those inside another are left out."""
        listings = self._listings()
        ids = {listing.id for listing in listings}
        found = [listing for listing in listings if listing.parent not in ids]
        return sorted(found, key=lambda listing: listing.edited_at, reverse=True)

    def delete(self, project_id: str) -> None:
        """Delete a project, and those inside it."""
        for listing in self._listings():
            if listing.parent == project_id != listing.id:
                self.delete(listing.id)
        with self._lock:
            self._kept.pop(project_id, None)
            project = self._live.pop(project_id, None)
        if project:
            project.close()
        try:
            _remove(self.path_of(project_id))
        except OSError as error:
            raise StorageError(f"The project could not be deleted: {error.strerror}.") from error

    def close(self) -> None:
        with self._lock:
            for project in list(self._live.values()):
                project.close()
            self._kept.clear()
            self._live.clear()

    def path_of(self, project_id: str) -> Path:
        if not re.fullmatch(r"\w[\w .()-]{0,199}", project_id):
            raise InputError("There is no such project here.")
        return self._projects / f"{project_id}{SUFFIX}"

    def _listings(self) -> list[Listing]:
        return [_listing(path) for path in self._projects.glob(f"*{SUFFIX}")]

    def _add(self, write: Callable[[Path], None]) -> Path:
        """Write a new project under a draft name, so that a failure leaves nothing behind."""
        if self.max_projects is not None and len(self.recent()) >= self.max_projects:
            raise InputError(f"Only {self.max_projects} projects fit here. Delete one first.")
        path = self.path_of(uuid.uuid4().hex[:12])
        draft = path.with_suffix(DRAFT)
        try:
            self._projects.mkdir(mode=0o700, parents=True, exist_ok=True)
            write(draft)
            return draft.replace(path)
        except OSError as error:
            raise StorageError(f"The project could not be saved: {error.strerror}.") from error
        finally:
            with suppress(OSError):
                _remove(draft)

    def _keep(self, project: Project) -> Project:
        with self._lock:
            project = self._kept[project.id] = self._live.setdefault(project.id, project)
            self._kept.move_to_end(project.id)
            if crowded := len(self._kept) > KEPT_OPEN:
                self._kept.popitem(last=False)
        if crowded:
            release_memory()
        return project


def _remove(path: Path) -> None:
    for sidecar in ("", "-journal"):
        Path(f"{path}{sidecar}").unlink(missing_ok=True)


def _listing(path: Path) -> Listing:
    try:
        with closing(Store.open(path)) as store:
            edited_at = store.last_edited() or store.get("created_at")
            parent = nest.parent if (nest := Nest.read(store)) else None
            return Listing(path.stem, store.get("name"), store.get("n_rows"), edited_at, "", parent)
    except StorageError as error:
        return Listing(path.stem, path.name, problem=str(error))
