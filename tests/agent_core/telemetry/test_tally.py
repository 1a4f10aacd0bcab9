import pytest

from agent_core.telemetry.tally import Tally, percentile_ms


def test_percentiles_are_within_five_percent_and_only_of_turns():
    tally = Tally()
    for ms in range(10, 10_001, 10):
        tally.job_ended("turn", is_dead_letter=False, latency_ms=ms)
        tally.job_ended("delivery", is_dead_letter=ms == 10, latency_ms=900_000)
    counts = tally.take()
    assert percentile_ms(counts, 0.5) == pytest.approx(5000, rel=0.05)
    assert percentile_ms(counts, 0.95) == pytest.approx(9500, rel=0.05)
    assert (counts["turns"], counts["other_failures"]) == (1000, 1)
    assert percentile_ms(tally.take(), 0.5) is None
