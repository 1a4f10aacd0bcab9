"""What this replica has done since its last flush, for the overview's charts. Counts only, so they add up."""

import math
from collections import Counter
from collections.abc import Mapping

# The jobs that answer somebody's message.
TURN_KINDS = frozenset({"turn", "chat_turn"})
LATENCY = "ms:"
# Each bin is this much wider than the last, so a percentile is off by 5% at most.
BIN_RATIO = 1.1


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def job_ended(self, kind: str, *, is_dead_letter: bool, latency_ms: int | None) -> None:
        if kind in TURN_KINDS:
            self._counts["turns"] += 1
            if latency_ms is not None:
                self._counts[f"{LATENCY}{round(math.log(max(latency_ms, 1), BIN_RATIO))}"] += 1
        if is_dead_letter:
            self._counts["failed_turns" if kind in TURN_KINDS else "other_failures"] += 1

    def spent(self, nanos: int, unpriced_calls: int) -> None:
        self._counts["nanos"] += nanos
        self._counts["unpriced_calls"] += unpriced_calls

    def take(self) -> dict[str, int]:
        counts, self._counts = self._counts, Counter()
        return +counts


def percentile_ms(counts: Mapping[str, int], share: float) -> int | None:
    bins = sorted((int(name[len(LATENCY) :]), n) for name, n in counts.items() if name.startswith(LATENCY))
    left = share * sum(n for _, n in bins)
    for number, n in bins:
        if (left := left - n) <= 0:
            return round(BIN_RATIO**number)
    return None
