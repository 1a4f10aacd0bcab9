"""The checker's part for schedules and workflows."""

from itertools import pairwise

from tests.faults.record import LEASE_SECS, grouped


def each_instant_ran_once(evidence):
    record = evidence.record
    yield from (f"schedule {each} fell behind for good" for each in record.schedules_behind)
    for schedule, runs in grouped(record.runs, lambda run: run.schedule).items():
        for before, after in pairwise(sorted(run.due for run in runs)):
            if after != before + 1:
                yield f"schedule {schedule} ran for second {before}, and next for {after}"
    yield from (f"the run for {run.due} was {run.status}" for run in record.runs if run.status != "done")
    stamped = {stamp.run for stamp in record.stamps if stamp.began < record.watched_until}
    yield from (f"run {run} is in no history" for run in stamped - {run.id for run in record.runs})


def no_step_twice(evidence):
    record = evidence.record
    stamps = grouped(record.stamps, lambda stamp: (stamp.run, stamp.step))
    for (run, step), made in stamps.items():
        if len(made) > 1:
            yield f"step {step} of run {run} was made {len(made)} times"
    for run in record.runs:
        for step, branch in run.branches:
            made = stamps.get((run.id, step), [])
            if branch != "ok" and all(_was_struck(record, stamp) for stamp in made):
                evidence.allowed["workflow steps with an unknown outcome"] += 1
            elif branch != "ok" or not made:
                yield f"step {step} of run {run.id} ended on {branch}, and was made {len(made)} times"


def _was_struck(record, stamp):
    return any(
        stamp.node in fault.unseats and stamp.began <= fault.ended + LEASE_SECS for fault in record.faults
    )
