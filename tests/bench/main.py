"""Measures Laneway on loopback, and exits with 1 if a figure misses its target."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from tests.bench import cost, recall, scale, schedules, tool_calls, updates
from tests.bench.rig import Rig

ALL = [
    cost.cpu,
    cost.peer,
    cost.age,
    cost.memory,
    cost.chat,
    tool_calls.mcp,
    recall.recall,
    recall.locomo,
    scale.burst,
    scale.sockets,
    scale.start,
    scale.soak,
    schedules.timers,
    schedules.due,
]
MEASURES = {measure.__name__: measure for measure in [*ALL, scale.flood, updates.updates]}


def measure(name, folder, size=1.0, locomo=None):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 20_000), most_files))
    with Rig(folder, size, locomo) as rig:
        yield from MEASURES[name](rig)


def main():
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description=__doc__,
        epilog="\n".join(f"{name:10}{each.__doc__}" for name, each in MEASURES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help="one of those below; all by default")
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="the data set's locomo10.json")
    asked = parser.parse_args()
    names = asked.measures or [name for name in MEASURES if name != "locomo" or asked.locomo]
    if "locomo" in names and not (asked.locomo and asked.locomo.is_file()):
        parser.error("the measure locomo needs --locomo with the path of locomo10.json")
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no measure called {unknown[0]}; there are: {', '.join(MEASURES)}")
    missed = False
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for figure in measure(name, Path(folder), locomo=asked.locomo):
                value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
                print(f"{figure.name:62}{value:>8} {figure.unit:13}{figure.verdict}".rstrip(), flush=True)
                missed |= "MISSES" in figure.verdict
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
