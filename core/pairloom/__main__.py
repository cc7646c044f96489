"""``python -m pairloom`` is the ``pairloom`` command."""

from pairloom.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
