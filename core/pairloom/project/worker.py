"""A worker process: runs the calls that arrive on standard input, one at a time.

It is run as a script by `pairloom.project.jobs`. `multiprocessing` would instead run the parent's
``__main__`` again, which under Streamlit is whichever page was drawn last. loky does not, but its
helper imports from the current folder, which may be a user's, and its workers outlive the server.
"""

import ctypes
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import BinaryIO

NICENESS = 5
"""Clicks come first: a worker takes the processor time that the server leaves."""
BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server; we follow it out
    _lower_priority()
    gc.set_threshold(100_000)  # importing and compiling make many objects and little garbage
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a library that looks at standard input as it loads, as NumPy's and SciPy's do,
    # waits for as long as another thread is reading it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a library that prints must not write among the replies
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    while True:
        _run(calls, replies)


def _lower_priority() -> None:
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)


def _listen(requests: BinaryIO, calls: "queue.SimpleQueue[bytes]") -> None:
    """Pass calls on until the pipe closes, as it does however the server ends."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _run(calls: "queue.SimpleQueue[bytes]", replies: BinaryIO) -> None:
    lock = threading.Lock()  # the work may report from several threads

    def reply(*message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with lock:
            replies.write(data)
            replies.flush()

    from pairloom.errors import InputError

    try:
        function, args, kwargs = pickle.loads(calls.get())
        result = function(*args, **kwargs, progress=lambda *news: reply("progress", *news))
        reply("done", result)
    except InputError as error:
        reply("failed", str(error))
    except MemoryError:
        reply("failed", "There is not enough memory for this.")
    except Exception as error:
        traceback.print_exc()
        reply("failed", f"Something went wrong ({type(error).__name__}: {error}).")


if __name__ == "__main__":
    main()
