"""The ``pairloom`` command. Each subcommand imports what it needs only once it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from pairloom.cli import cluster, encode, export, serve
from pairloom.errors import InputError


def run() -> int:
    """Be the whole process. Left alone, the garbage collector slows the imports and the exit."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    own, flags = serve.split_streamlit_flags(sys.argv[1:] if argv is None else argv)
    parser = _parser()
    args = parser.parse_args(own)
    if flags and args.run not in serve.COMMANDS:
        parser.error(f"{flags[0]} applies only to the commands that start the app")
    args.streamlit_flags = flags
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python flushes once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"pairloom: {_describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pairloom",
        description="Clustering with a human in the loop. Without a command, starts the app.",
        epilog=serve.FLAGS_HELP,
    )
    parser.add_argument("--version", action="version", version=f"pairloom {version('pairloom')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (serve, cluster, encode, export):
        module.register(subparsers)
    parser.set_defaults(run=serve.start)
    return parser


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
