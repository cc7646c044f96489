import os
import resource
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from pairloom.project.cache import ArrayCache, content_key

ARRAYS = {"xy": np.arange(12, dtype=np.float32).reshape(6, 2), "file": np.array("text")}


def same(loaded, arrays):
    return loaded.keys() == arrays.keys() and all(
        np.array_equal(loaded[name], array) and loaded[name].dtype == array.dtype
        for name, array in arrays.items()
    )


def test_arrays_come_back_as_saved(tmp_path):
    cache = ArrayCache(tmp_path / "new")
    assert cache.load("../key") is None
    cache.save("../key", ARRAYS)
    assert same(ArrayCache(tmp_path / "new").load("../key"), ARRAYS)
    cache.discard("../key")
    assert [path.name for path in tmp_path.rglob("*")] == ["new"]


def test_one_changed_cell_changes_the_key():
    X = np.zeros((5000, 384), np.float32)
    keys = {content_key(X)}
    for row, column in np.random.default_rng(0).integers(X.shape, size=(20, 2)):
        X[row, column] += 1
        keys.add(content_key(X))
    assert len(keys) == 21
    assert content_key(np.asfortranarray(X)) == content_key(X)


def test_different_parts_never_share_a_key():
    zeros, eye = np.zeros(4, np.int32), sparse.eye(2, format="csr")
    parts = [("ab", "c"), ("a", "bc"), (["a"], "bc"), (1,), ("1",), (b"1",), (1.5,), (None,)]
    parts += [(zeros,), (zeros.reshape(2, 2),), (zeros.view(np.float32),), (eye,), (2 * eye,)]
    assert len({content_key(*part) for part in parts}) == len(parts)
    assert content_key({"a": 1, "b": np.int64(2)}) == content_key({"b": 2, "a": 1})
    with pytest.raises(TypeError):
        content_key(np.array([object()]))


def test_damage_anywhere_is_a_miss_and_never_a_wrong_array(tmp_path):
    cache = ArrayCache(tmp_path)
    cache.save("key", ARRAYS)
    (path,) = tmp_path.iterdir()
    good = path.read_bytes()
    for at in range(len(good)):
        for damaged in (good[:at], good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :]):
            path.write_bytes(damaged)
            loaded = cache.load("key")
            assert loaded is None or same(loaded, ARRAYS)


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        ArrayCache(tmp_path).save("key", {"a": np.array([object()])})
    assert not list(tmp_path.iterdir())


def test_the_least_recently_used_go_first(tmp_path):
    cache, arrays = ArrayCache(tmp_path, max_bytes=350_000), {"a": np.zeros(100_000, np.uint8)}
    for key in "abc":
        cache.save(key, arrays)
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    cache.load("a"), cache.load("c")
    cache.save("d", arrays)
    cache.save("too large", {"a": np.zeros(400_000, np.uint8)})
    assert [key for key in [*"abcd", "too large"] if cache.load(key)] == list("acd")


def test_a_write_that_runs_out_of_room_keeps_the_old_entry(tmp_path):
    cache, limits = ArrayCache(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    cache.save("key", ARRAYS)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**22, limits[1]))
    try:
        cache.save("key", {"a": np.zeros(2**20)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert same(cache.load("key"), ARRAYS)
    assert len(list(tmp_path.iterdir())) == 1


def test_what_a_dead_process_left_half_written_is_cleared(tmp_path):
    (tmp_path / "old.part").touch()
    os.utime(tmp_path / "old.part", (0, 0))
    ArrayCache(tmp_path).save("key", ARRAYS)
    assert [path.suffix for path in tmp_path.iterdir()] == [".npz"]


def test_readers_see_whole_entries_while_others_write(tmp_path):
    cache = ArrayCache(tmp_path)

    def rewrite(value):
        cache.save("key", {"a": np.full(20_000, value)})
        return np.ptp(cache.load("key")["a"])

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(rewrite, range(40)))
