"""The command behind scripts/faults."""

import argparse
import shutil
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.faults.checker import check
from tests.faults.harness import TOPOLOGIES, Plan, run
from tests.faults.record import LEASE_SECS

TAKEOVER_LIMIT_SECS = LEASE_SECS + 2
SHOWN_BREACHES = 10


def read_plan():
    parser = argparse.ArgumentParser(
        "scripts/faults",
        description="Run traffic through faults, and check Laneway's promises. See docs/faults.md.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    option = parser.add_argument
    option("--seed", type=int, default=1, help="fixes the traffic's shape and the order of faults")
    option("--messages", type=int, default=20_000, help="the fewest to send")
    option("--faults", type=int, default=100, help="how many to inflict")
    option("--topology", choices=TOPOLOGIES, default="single", help="the store and the replicas' roles")
    option("--kinds", nargs="+", default=(), metavar="KIND", help="only these kinds of fault")
    option("--rate", type=float, default=80, dest="messages_per_sec", help="messages a second, at most")
    option("--polling", action="store_true", help="Telegram by long polling, and not by webhook")
    plan = Plan(**vars(parser.parse_args()))
    kinds = TOPOLOGIES[plan.topology].kinds
    if not set(plan.kinds) <= set(kinds):
        parser.error(f"the kinds for {plan.topology} are: {', '.join(kinds)}")
    if plan.faults < len(plan.kinds or kinds):
        parser.error(f"--faults must be at least {len(plan.kinds or kinds)}, one for each kind")
    if plan.messages_per_sec <= 0:
        parser.error("--rate must be above 0")
    return plan


def report(record, verdict):
    """Whether the run passed."""
    messages = record.messages.values()
    transports = Counter(message.conversation.transport for message in messages)
    print(f"\nMessages: {len(messages)} ({_listed(transports)})")
    print(f"Copies and retries: {sum(message.copies - 1 for message in messages)}")
    print(f"Model calls: {len(record.calls)}; side effects: {len(record.charges)}")
    print(f"Scheduled runs: {len(record.runs)}; their external steps: {len(record.stamps)}")
    print(f"Socket reconnections: {record.reconnections}")
    print(f"Faults: {len(record.faults)} ({_listed(Counter(fault.kind for fault in record.faults))})")
    print(f"Faults that hit work in flight: {sum(bool(fault.caught) for fault in record.faults)}")
    print(f"Allowed: {_listed(verdict.allowed)}")
    breaches = dict(verdict.breaches)
    for kind, secs in sorted(verdict.takeover_secs.items()):
        print(f"Takeover after {kind}: median {statistics.median(secs):.2f} s, longest {max(secs):.2f} s")
        if max(secs) > TAKEOVER_LIMIT_SECS:
            breaches.setdefault("takeover", []).append(f"over {TAKEOVER_LIMIT_SECS} s after {kind}")
    for promise, lines in breaches.items():
        print(f"\nBROKEN: {promise} ({len(lines)})", *lines[:SHOWN_BREACHES], sep="\n  ")
    return not breaches


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items())) or "none"


def main():
    plan, began = read_plan(), time.monotonic()
    # So that the replicas and servers are stopped on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="laneway-faults-"))
    print(f"Seed {plan.seed}. The logs are in {folder}, which stays if the run fails.", flush=True)

    def show(fault):
        print(f"{fault.began - began:6.1f} s  {fault.kind}", *fault.unseats, fault.caught, flush=True)

    record = run(plan, folder, show)
    passed = report(record, check(record))
    print(f"\n{'Passed' if passed else 'Failed'} in {time.monotonic() - began:.0f} s.")
    if passed:
        shutil.rmtree(folder)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
