"""What must hold when a call runs again, or on a replica with other settings."""

import asyncio
import fcntl
import json
import os
import queue
import shutil
import subprocess
import threading
from contextlib import asynccontextmanager

import pytest

from agent_core.errors import StoreUnavailable
from agent_core.identity.principals import Role
from agent_core.safety.redaction import Redactor
from agent_core.skills.protocol import SkillContext, SkillError
from agent_core.store.store import Store
from agent_core.workspace.desk import Desk
from agent_core.workspace.files import file_skills
from agent_core.workspace.git.skill import git_skill
from agent_core.workspace.receipts import Receipt
from agent_core.workspace.roots import Roots
from agent_core.workspace.search import search_skills
from agent_core.workspace.settings import WorkspaceSettings
from agent_core.workspace.workspaces import Workspaces
from tests.support.workspace import Caller

GROW = {"path": "a.txt", "old_text": "a", "new_text": "ab"}


@asynccontextmanager
async def successor(site, caller, **settings):
    """The skills of another replica. No client can choose a call's id, as a takeover does."""
    store, settings = Store(site.redis_url), WorkspaceSettings(**settings)
    workspaces = Workspaces(settings, site.home, store)
    kit = file_skills(workspaces, Roots(settings, site.home), store, Redactor(), 1000)
    kit |= search_skills(workspaces, Roots(settings, site.home), 1000)
    kit["git"] = git_skill(shutil.which("git"), workspaces, store, 1000)

    def bind(name, call_id, **arguments):
        context = SkillContext(
            principal=caller.user.name, conversation=None, call_id=call_id, role=Role.OWNER
        )
        return kit[name].bind(json.dumps(arguments), context)

    try:
        yield bind
    finally:
        await store.close()


def run_again(site, caller, name, **arguments):
    async def run():
        async with successor(site, caller) as bind:
            return await bind(name, "same", **arguments).run()

    return asyncio.run(run())


def test_an_edit_that_runs_again_gives_its_first_result(site, caller):
    file = caller.has({"a.txt": "a"})
    assert run_again(site, caller, "file_edit", **GROW) == run_again(site, caller, "file_edit", **GROW)
    assert file.read_text() == "ab"
    [receipt] = site.redis.client.keys(f"*{caller.user.name}*:receipt:*")
    assert site.redis.client.ttl(receipt) > 0


def test_an_edit_that_was_cut_off_after_its_receipt_is_still_made(site, caller, monkeypatch):
    file, write = caller.has({"a.txt": "a"}), Receipt.write

    async def write_and_lose_the_reply(receipt, result):
        await write(receipt, result)
        raise StoreUnavailable("lost", retry_after=1)

    with monkeypatch.context() as patch:
        patch.setattr(Receipt, "write", write_and_lose_the_reply)
        with pytest.raises(StoreUnavailable):
            run_again(site, caller, "file_edit", **GROW)
    run_again(site, caller, "file_edit", **GROW)
    assert [(each, each.read_text()) for each in caller.folder.iterdir()] == [(file, "ab")]


def test_a_git_command_that_runs_again_is_not_repeated(site, caller):
    caller.does("git", args=["init"])
    commit = ["commit", "--allow-empty", "-m", "once"]
    assert run_again(site, caller, "git", args=commit) == run_again(site, caller, "git", args=commit)
    assert caller.does("git", args=["log", "--format=%s"]) == "once\n"


def test_two_replicas_that_edit_one_file_lose_no_edit(site, caller):
    file = caller.has({"a.txt": "a"})

    async def edit():
        async with successor(site, caller) as one, successor(site, caller) as other:
            calls = [bind("file_edit", str(index), **GROW) for index, bind in enumerate([one, other] * 5)]
            await asyncio.gather(*(call.run() for call in calls))

    asyncio.run(edit())
    assert file.read_text() == "a" + "b" * 10


@pytest.mark.parametrize(
    ("name", "arguments", "held_at"),
    [
        ("file_write", {"path": "a.txt", "content": "late"}, (fcntl, "flock")),
        ("file_write", {"path": "a.txt", "content": "late"}, (os, "fsync")),
        ("file_edit", GROW, (os, "fsync")),
        ("git", {"args": ["init"]}, (Desk, "require_fit")),
    ],
)
def test_a_cancelled_call_changes_nothing(site, caller, monkeypatch, name, arguments, held_at):
    file, step, threads = caller.has({"a.txt": "a"}), getattr(*held_at), queue.Queue()
    go_on = threading.Event()

    def slow_step(*given):
        threads.put(threading.current_thread())
        assert go_on.wait(30)
        return step(*given)

    async def cancel():
        async with successor(site, caller) as bind:
            call = asyncio.create_task(bind(name, "same", **arguments).run())
            thread = await asyncio.to_thread(threads.get, timeout=30)
            call.cancel()
            await asyncio.wait([call])
            go_on.set()
            await asyncio.to_thread(thread.join)

    with monkeypatch.context() as patch:
        patch.setattr(*held_at, slow_step)
        asyncio.run(cancel())
    assert [(each, each.read_text()) for each in caller.folder.iterdir()] == [(file, "a")]
    assert "no repository" in caller.is_refused("git", args=["status"])
    if name == "file_edit":
        run_again(site, caller, name, **arguments)
        assert file.read_text() == "ab"


def test_a_pattern_that_never_ends_is_stopped(site, caller):
    caller.has({"a.txt": "a" * 60 + "!"})

    async def search():
        async with successor(site, caller, timeout_secs=0.3) as bind:
            await bind("grep", "", pattern="^(a+)+$").run()

    with pytest.raises(SkillError, match="limit on time"):
        asyncio.run(search())


def test_a_calls_effect_follows_its_arguments(site, caller, roots):
    async def effects():
        async with successor(site, caller, writable_roots=[str(roots / "project")]) as bind:
            paths = ("a", "/workspace/a", f"{roots}//project/./a")
            commands = (["log"], ["branch"], ["branch", "new"], ["commit"])
            calls = [bind("file_write", "", path=path, content="") for path in paths]
            return [call.effect for call in (*calls, *(bind("git", "", args=args) for args in commands))]

    assert asyncio.run(effects()) == ["local", "local", "external", "read", "read", "local", "local"]


def test_a_workspace_that_cannot_be_made_names_the_setting(redis, tmp_path):
    (tmp_path / "file").touch()

    async def write():
        store = Store(redis.url)
        try:
            await Workspaces(WorkspaceSettings(folder="file/below"), tmp_path, store).write_files("a", "", {})
        finally:
            await store.close()

    with pytest.raises(SkillError, match=r"Set workspace\.folder"):
        asyncio.run(write())
    assert redis.client.keys() == []


@pytest.mark.slow
def test_a_replica_with_another_volume_says_so_until_it_is_mended(deploy, tmp_path):
    site = deploy()
    here = Caller(site, site.start())
    here.has({"a.txt": "a"})
    other = site.start(LANEWAY_WORKSPACE__FOLDER=str(tmp_path / "other disk"))
    [logged] = other.log("workspace_unusable")
    there = Caller(site, other, name=here.user.name)
    assert "lacks the marker" in there.is_refused("file_write", path="b.txt", content="b")
    assert not (tmp_path / "other disk").exists()
    assert there.user.ask("hi") == "echo: hi"

    subprocess.run(logged["fix"].partition("adopt this folder: ")[2], shell=True, check=True)
    there.does("file_write", path="b.txt", content="b")
    assert here.does("file_read", path="a.txt") == "a"
