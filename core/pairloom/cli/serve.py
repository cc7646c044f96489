"""``pairloom``, ``pairloom open`` and ``pairloom demo``: the commands that start the app."""

import argparse
import gc
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from pairloom.cli.data_options import (
    add_method_option,
    add_source_options,
    cluster_count,
    given_columns,
    reading,
)
from pairloom.cli.output import say

FLAGS_HELP = "Streamlit's flags pass through to the app, for example --server.port 9000."
LOOPBACK = ("localhost", "127.0.0.1", "::1")
DEMO_UPLOAD_MB = 1

_STREAMLIT_FLAG = re.compile(r"--\w+(\.\w+)+(?P<value>=.*)?", re.DOTALL)


def register(subparsers: argparse._SubParsersAction) -> None:
    """Add ``open`` and ``demo``."""
    summary = "make a project from local data and start the app on it"
    parser = subparsers.add_parser("open", help=summary, description=summary, epilog=FLAGS_HELP)
    add_source_options(parser)
    parser.add_argument(
        "--clusters",
        type=cluster_count,
        default="auto",
        metavar="K",
        help="the number of clusters to start with (default: auto)",
    )
    add_method_option(parser)
    parser.set_defaults(run=open_project)

    summary = "start the app with the examples only, a private copy per visitor"
    parser = subparsers.add_parser("demo", help=summary, description=summary, epilog=FLAGS_HELP)
    parser.set_defaults(run=demo)


def split_streamlit_flags(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """Separate our arguments from Streamlit's, which are all ``--section.option VALUE``."""
    own: list[str] = []
    flags: list[str] = []
    value_follows = False
    for word in argv:
        flag = _STREAMLIT_FLAG.fullmatch(word)
        (flags if flag or value_follows else own).append(word)
        value_follows = flag is not None and flag["value"] is None
    return own, flags


def start(args: argparse.Namespace) -> None:
    """Serve the stored projects until interrupted."""
    _serve(args.streamlit_flags)


def open_project(args: argparse.Namespace) -> None:
    """Store the data, or a copy of a project file, and send the first visit to its map."""
    from pairloom.api.loading import open_stored
    from pairloom.project import home
    from pairloom.project.served import served_library

    library, columns = served_library(home()), given_columns(args)
    project = open_stored(library, args.file, columns, reading(args), args.clusters, 0, args.method)
    for note in project.dataset.notes:
        say(note)
    os.environ["PAIRLOOM_START_PROJECT"] = project_id = project.id
    del project  # the library keeps it open for a while, but this frame lasts as long as the server
    page = f"/map?project={project_id}"
    _serve(args.streamlit_flags, page, lambda: library.open(project_id).prepare_within(0))


def demo(args: argparse.Namespace) -> None:
    """Serve the examples only."""
    os.environ["PAIRLOOM_DEMO"] = "1"
    _serve([f"--server.maxUploadSize={DEMO_UPLOAD_MB}", *args.streamlit_flags])


COMMANDS = (start, open_project, demo)


def app_script() -> Path:
    """``app.py``: inside the package when installed from a wheel, else atop the checkout."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parents[1] / "app.py"


def streamlit_arguments(flags: Sequence[str]) -> list[str]:
    """What follows ``streamlit run``."""
    from streamlit.web.cli import main_run

    arguments = [str(app_script()), *flags]
    given = main_run.make_context("pairloom", list(arguments), resilient_parsing=True).params
    if given["server_address"] not in (None, *LOOPBACK) and not given["server_allowedHosts"]:
        # We cannot know the names that others reach us by; from here on, sign-in is the guard.
        arguments.append("--server.allowedHosts=*")
    return arguments


def _serve(
    flags: Sequence[str], page: str = "", begin: Callable[[], object] = lambda: None
) -> None:
    """`begin` starts work that can go on while the server starts and the page loads."""
    from streamlit.web.cli import main_run

    # These also load the numerical libraries. A thread that did so while the server ran would
    # race the first page for the same import locks.
    from pairloom.numeric.memory import use_one_heap
    from pairloom.project.jobs import warm_up

    use_one_heap()
    warm_up()
    gc.freeze()  # modules live for good, so later collections need not visit them
    gc.set_threshold(2000)  # from here on, garbage may hold whole projects
    begin()
    threading.Thread(target=_announce, args=(page,), daemon=True).start()
    main_run(streamlit_arguments(flags), prog_name="pairloom")


def _announce(page: str) -> None:
    """Print the link once Streamlit has settled on a port."""
    from streamlit import get_option, runtime
    from streamlit.web.server.server_util import get_url

    from pairloom.ui.access import follow_password

    while not (runtime.exists() and runtime.get_instance().state.name != "INITIAL"):
        time.sleep(0.05)
    follow_password()
    address = get_option("server.address")
    url = get_url(socket.gethostname() if address in ("0.0.0.0", "::") else address)
    say(f"Pairloom is at {url}{page} (Ctrl-C stops it)")
