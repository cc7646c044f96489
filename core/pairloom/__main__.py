"""``python -m pairloom`` is the ``pairloom`` command."""

from pairloom.cli import run

if __name__ == "__main__":
    raise SystemExit(run())
