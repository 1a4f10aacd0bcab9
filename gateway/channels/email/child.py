"""Starts `reading.program` without importing the packages above it."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent))
    import_module("reading.program").main(*sys.argv[1:])
