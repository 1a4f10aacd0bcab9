"""Backups that are taken while a replica works."""

import asyncio
import itertools
import json
import secrets
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from agent_core.memory.entries import Corpus
from agent_core.memory.index import Index, Limits
from agent_core.memory.notes import Notes
from agent_core.memory.vectors import Vectors
from agent_core.store.store import Store
from tests.standins.openai_server import call, fail
from tests.support.deployment import LANEWAY
from tests.support.platforms import wait_until_idle
from tests.support.waiting import until

pytestmark = pytest.mark.slow
SESSIONS = [f"session {number}" for number in range(6)]
MOST_ROUNDS = 1000


@contextmanager
def meanwhile(*chores):
    """Repeats each chore on a thread of its own, with the round's number."""
    done = threading.Event()

    def repeat(chore):
        for number in itertools.takewhile(lambda _: not done.is_set(), range(MOST_ROUNDS)):
            chore(number)

    with ThreadPoolExecutor(len(chores)) as pool:
        runs = [pool.submit(repeat, chore) for chore in chores]
        try:
            yield
        finally:
            done.set()
    for run in runs:
        run.result()


@contextmanager
def backup_held_at(site, lane, file):
    """The lane is made too big for the pipe, so the backup waits there until the block ends."""
    site.redis.client.hset(f"lw:{{shard:0}}:lane:{lane}", "ballast", secrets.token_hex(1_000_000))
    with subprocess.Popen([LANEWAY, "backup", "-"], env=site.environment(), stdout=subprocess.PIPE) as backup:
        beginning = backup.stdout.read(100_000)
        yield
        file.write_bytes(beginning + backup.stdout.read())
    assert backup.returncode == 0


def slow_down_scans(site):
    """Other programs' keys, so that many turns pass between one step of a backup and the next."""
    site.redis.client.eval("for i = 1, 30000 do redis.call('SET', 'other:' .. i, '') end", 0)


def test_each_conversation_is_restored_as_it_stood_at_one_instant(source, target, model, file):
    slow_down_scans(source)
    user = source.user(source.start())
    sent = {session: [] for session in SESSIONS}

    def talker(session):
        def talk(number):
            pair = [f"{session} message {number}{half}" for half in "ab"]
            model.on(pair[0], call(("send_invoice", {"customer": pair[0]})))
            sent[session] += [(text, user.send(text, key=text, session=session)) for text in pair]
            user.ask(pair[1], key=pair[1], session=session)

        return talk

    with meanwhile(*map(talker, SESSIONS)):
        until(lambda: all(sent.values()))
        acknowledged = {session: len(turns) for session, turns in sent.items()}
        invoiced = source.ledger()
        source.cli("backup", file)
    target.cli("restore", file)

    user = user.on(target.start())
    wait_until_idle(target)
    assert target.redis.client.keys("*:waiting:") + target.redis.client.keys("*:load:") == []
    assert not set(target.ledger()) & set(invoiced)

    cut_short = 0
    for session, turns in sent.items():
        statuses = [user.turn(turn_id).get("status") for _, turn_id in turns]
        kept = statuses.count("done")
        assert statuses == ["done"] * kept + [None] * (len(turns) - kept)
        assert kept >= acknowledged[session]
        cut_short += kept < len(turns)

        user.ask(f"{session} goes on", session=session)
        history = [each for each in model.history(f"{session} goes on") if (each or "").startswith(session)]
        if "A summary." in model.history(f"{session} goes on"):
            assert history.pop(0) == turns[0][0]
        assert history
        assert history == [text for text, _ in turns[:kept]][-len(history) :]
        for place, (text, turn_id) in list(enumerate(turns))[kept - 1 : kept + 1]:
            assert (user.post(text, key=text, session=session).json()["id"] == turn_id) == (place < kept)
    assert cut_short


def test_a_dead_letter_retried_after_its_lane_was_read_repeats_no_external_skill(source, target, model, file):
    user = source.user(source.start())
    for text in ("ends", "runs on"):
        model.on(text, call(("send_invoice", {"customer": text})), fail(401))
        assert user.post(text, key=text, session=text).status_code == 502

    with backup_held_at(source, "last/out", file):
        user.ask("ends", key="ends", session="ends")
        thinking = model.hold("runs on")
        running = user.send("runs on", key="runs on", session="runs on")
        thinking.reached()
        late = user.post("late", key="late").json()["id"]
    thinking.release()
    target.cli("restore", file)

    user = user.on(target.start())
    assert user.ended(running)["response"] == "echo: runs on"
    assert model.tool_results("runs on") == ["Invoiced runs on 100."]
    assert user.post("ends", key="ends", session="ends").json()["status"] == "duplicate"
    assert user.post("late", key="late").json()["id"] != late
    assert target.ledger() == []


def test_notes_of_many_pages_agree_with_their_index(source, target, file):
    def add(*texts):
        async def run():
            store = Store(source.redis_url)
            index = Index(store, Vectors(store, None, None), {Corpus.NOTES: Limits(10_000, 0)})
            notes = Notes(index, None, None)
            await asyncio.gather(*(notes.add("writer", text) for text in texts))
            await store.close()

        asyncio.run(run())

    for batch in range(10):
        add(*(f"early word{batch}x{number} " + "red green blue black white" for number in range(400)))
    with meanwhile(lambda number: add(f"late word{number}")):
        source.cli("backup", file)
    target.cli("restore", file)

    client, prefix = target.redis.client, "lw:{memory:writer}:"
    notes = {name: json.loads(note) for name, note in client.hgetall(prefix + "notes:").items()}
    postings = [posting.split()[2] for posting in client.zrange(prefix + "postings:", 0, -1)]
    assert set(postings) == set(notes)
    assert len(postings) == sum(len(note["text"].split()) for note in notes.values())
    assert int(client.hget(prefix + "totals:", "written")) == len(notes) > 4000
