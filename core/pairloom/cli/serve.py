"""``pairloom``, ``pairloom open`` and ``pairloom demo``: the commands that start the app."""

import argparse
import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

FLAGS_HELP = "Streamlit's flags pass through to the app, for example --server.port 9000."
_STREAMLIT_FLAG = re.compile(r"--\w+(\.\w+)+(?P<value>=.*)?", re.DOTALL)


def register(subparsers: argparse._SubParsersAction) -> None:
    """Add ``open`` and ``demo``."""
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
    """Serve the app until interrupted."""
    from streamlit.web.cli import main_run

    with contextlib.suppress(ImportError):
        from pairloom.project.jobs import warm_up

        warm_up()
    main_run([str(app_script()), *args.streamlit_flags], prog_name="pairloom")


def demo(args: argparse.Namespace) -> None:
    """Serve the examples only."""
    os.environ["PAIRLOOM_DEMO"] = "1"
    start(args)


def app_script() -> Path:
    """``app.py``: inside the package when installed from a wheel, else atop the checkout."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parents[1] / "app.py"


COMMANDS = (start, demo)
