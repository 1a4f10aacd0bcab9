"""The checker must fail replicas that run from a copy of the source with a safeguard taken out."""

import shutil

import pytest

from tests.faults.checker import check
from tests.faults.harness import Plan, run
from tests.support.deployment import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]
# The old holder of a lane is never told that it has lost it, and its commit is taken.
NO_FENCE = [
    ("renew.lua", "verdicts[i] = 'lost'", "verdicts[i] = 'held'"),
    ("record.lua", "then return 'lost' end", "then return 'held' end"),
    ("finish.lua", "if not holds(lane, args.fence) then", "if false then"),
]
NO_DEDUPE = [("starting.lua", "return new.seen and", "return false and")]


def breaches_with(edits, kind, folder):
    source = folder / "source"
    for package in ("agent_core", "gateway"):
        shutil.copytree(ROOT / package, source / package)
    for name, old, new in edits:
        script = source / "agent_core" / "lanes" / "lua" / name
        assert script.read_text().count(old) == 1, f"{name} has changed, and so must this edit"
        script.write_text(script.read_text().replace(old, new))
    return check(run(Plan(kinds=(kind,), source=source, patience_secs=5), folder)).breaches


def test_without_the_fence_a_woken_replica_corrupts_a_conversation(tmp_path):
    # Which of the two depends on whether a client sees the second answer, or only the history does.
    assert breaches_with(NO_FENCE, "pause", tmp_path).keys() & {"in order", "once"}


def test_without_dedupe_a_copy_starts_a_second_turn(tmp_path):
    breaches = breaches_with(NO_DEDUPE, "cut_connections", tmp_path)
    assert any("had the turns" in line for line in breaches["once"])
