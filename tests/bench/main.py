"""Measures Laneway on loopback, and exits with 1 if a figure misses its target."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from tests.bench import cost, scale, tool_calls, updates
from tests.bench.rig import Rig

ALL = [
    cost.cpu,
    cost.peer,
    cost.age,
    cost.memory,
    cost.chat,
    tool_calls.mcp,
    scale.burst,
    scale.sockets,
    scale.start,
    scale.soak,
]
MEASURES = {measure.__name__: measure for measure in [*ALL, scale.flood, updates.updates]}


def measure(name, folder, size=1.0):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 20_000), most_files))
    with Rig(folder, size) as rig:
        yield from MEASURES[name](rig)


def main():
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description=__doc__,
        epilog="\n".join(f"{name:10}{each.__doc__}" for name, each in MEASURES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help="one of those below; all by default")
    names = parser.parse_args().measures or list(MEASURES)
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no measure called {unknown[0]}; there are: {', '.join(MEASURES)}")
    missed = False
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for figure in measure(name, Path(folder)):
                misses = figure.limit is not None and figure.value > figure.limit
                target = (
                    "" if figure.limit is None else f"{'MISSES' if misses else 'within'} {figure.limit:g}"
                )
                value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
                print(f"{figure.name:62}{value:>8} {figure.unit:13}{target}".rstrip(), flush=True)
                missed |= misses
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
