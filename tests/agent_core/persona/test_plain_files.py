"""Only tests with a deployment of their own push shared documents, which would reach everyone's prompt."""

import hmac
import json
import random
import stat

import pytest

from agent_core.persona.markdown import read_notes, write_note
from agent_core.persona.texts import tidy
from tests.agent_core.backup.scenario import share_secret_key
from tests.standins.openai_server import API_KEY
from tests.standins.telegram_server import TelegramServer
from tests.support import redis_server
from tests.support.memory import recall, store, use
from tests.support.platforms import Telegram
from tests.support.waiting import until

pytestmark = pytest.mark.slow

ODD_NOTES = ["--", "two\n\n# lines\n- and a list", " padded\r\n\tthing ", "```\nopen", "<!-- hm -->", "nul\0"]
FOREIGN_MEMORY = """\
---
title: Kept things
---
# MEMORY.md - what lasts

<!-- tidy this -->

## Boat
- Moored at pier 4
  - the key is under the cleat

**Repairs:**
1.\xa0New rudder

### Crew
Two people sail her,
mostly on Sundays.

## Garden
(Add your plants here)
"""


class Desk:
    def __init__(self, site, path, principal="owner"):
        self.site, self.path, self.principal = site, path, principal

    def run(self, verb, *flags):
        return self.site.cli("workspace", verb, str(self.path), "--principal", self.principal, *flags)

    def refusal(self, verb, *flags):
        ended = self.site.run("workspace", verb, str(self.path), "--principal", self.principal, *flags)
        assert ended.returncode == 1, ended.stdout
        assert "Traceback" not in ended.stderr
        return ended.stderr

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name):
        return (self.path / name).read_text()

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def notes(self):
        records = self.site.redis.client.hvals(f"lw:{{memory:{self.principal}}}:notes:")
        return sorted(json.loads(record)["text"] for record in records)


@pytest.fixture
def desk(shared, user, tmp_path):
    return Desk(shared, tmp_path / "desk", user.name)


def system_prompt(model, user):
    user.ask("hello")
    return model.requests("hello")[-1]["messages"][0]["content"]


def test_any_note_is_read_back_as_it_was_written():
    rng = random.Random(7)
    pieces = [
        *"\n\n\t #>*-:`=\u2028\x0c\xa0",
        "- ",
        "1. ",
        "```",
        "---",
        "<!--",
        "-->",
        "<pre>",
        "word",
        "> " * 70,
    ]
    for _ in range(150):
        notes = [tidy("".join(rng.choices(pieces, k=rng.randint(1, 9)))) or "x" for _ in range(4)]
        text = "# Memory\n\n" + "".join(map(write_note, notes))
        assert [item.text for item in read_notes("MEMORY.md", text).items] == notes


def test_a_push_changes_just_the_edited_notes_and_respects_what_happened_since_the_pull(desk, user):
    *_, stale = store(user, *ODD_NOTES, "Drinks tea", "Owns a canoe", "Lives in Ghent")
    desk.run("pull")
    before = desk.notes()
    assert stat.S_IMODE((desk.path / "MEMORY.md").stat().st_mode) == 0o600
    assert desk.run("push")["changed"] == []
    assert desk.notes() == before

    store(user, "Plays the oboe")
    use(user, "memory_forget", id=stale)
    desk.edit("MEMORY.md", "Drinks tea\n- Owns a canoe", f"Drinks cocoa\n- Pays with {API_KEY}")
    assert desk.run("pull")["kept"] == ["MEMORY.md"]
    assert "oboe" in desk.read("MEMORY.md")
    assert "Ghent" not in desk.read("MEMORY.md")
    store(user, "Keeps bees")
    use(user, "memory_forget", id=store(user, "Plays the oboe")[0])
    report = desk.run("push")
    assert (report["notes_added"], report["notes_removed"], report["behind"]) == (2, 2, ["MEMORY.md"])
    [masked] = set(desk.notes()) - {*before, "Drinks cocoa", "Keeps bees"}
    assert masked.startswith("Pays with")
    assert API_KEY not in masked
    assert set(before) - set(desk.notes()) == {"Drinks tea", "Owns a canoe", "Lives in Ghent"}
    assert recall(user, "cocoa") == ["Drinks cocoa"]


def test_user_md_reaches_its_own_turns_on_any_replica_until_it_is_erased(
    shared, desk, user, elsewhere, model
):
    plain = system_prompt(model, elsewhere)
    desk.write("USER.md", "\ufeff---\r\nkind: profile\r\n---\r\nCall me Skipper.")
    desk.run("push")
    until(lambda: "Call me Skipper." in system_prompt(model, elsewhere))
    assert system_prompt(model, user) == system_prompt(model, elsewhere)
    assert "profile" not in system_prompt(model, user)
    stranger = shared.user(shared.replicas[1])
    assert system_prompt(model, stranger) == plain
    assert f"belongs to '{user.name}'" in Desk(shared, desk.path, stranger.name).refusal("push", "--force")
    shared.redis.client.delete(*shared.redis.client.keys(f"lw:{{memory:{user.name}}}:*"))
    assert system_prompt(model, elsewhere) == plain


def test_a_conflict_is_named_and_changes_nothing_unless_forced(shared, desk, user, tmp_path, model):
    store(user, "Likes the colour green")
    desk.run("pull")
    other = Desk(shared, tmp_path / "other", user.name)
    other.write("USER.md", "Theirs")
    other.run("push")
    store(user, "likes the color green!")
    desk.write("USER.md", "Mine")
    desk.edit("MEMORY.md", "Likes the colour green", "Rides a tandem")
    refusal = desk.refusal("push")
    assert "USER.md has changed" in refusal
    assert "likes the color green!" in refusal
    assert desk.notes() == ["likes the color green!"]
    assert "USER.md has edits" in desk.refusal("pull")
    assert desk.read("USER.md") == "Mine"
    desk.run("push", "--force")
    assert desk.notes() == ["Rides a tandem"]
    assert "Mine" in system_prompt(model, user)


def test_two_edits_of_one_note_are_a_conflict(shared, desk, user, tmp_path):
    store(user, "Bin day is Tuesday")
    other = Desk(shared, tmp_path / "other", user.name)
    for each, day in ((desk, "Monday"), (other, "Friday")):
        each.run("pull")
        each.edit("MEMORY.md", "Tuesday", day)
    other.run("push")
    store(user, "Keeps bees")
    assert "Bin day is Friday" in desk.refusal("push")
    desk.run("push", "--force")
    assert sorted(desk.notes()) == ["Bin day is Monday", "Keeps bees"]


def test_another_agents_workspace_pushes_as_it_is_and_keeps_its_layout(desk, user):
    desk.write("MEMORY.md", "\ufeff" + FOREIGN_MEMORY.replace("\n", "\r\n"))
    desk.write("memory/2026-03-04.md", "# 2026-03-04\n\n- **tide**: low at noon")
    for name in ("BOOT.md", "skills/knots/SKILL.md", "memory/brain.db"):
        desk.write(name, "Not for here")
    left_out = [each["what"] for each in desk.run("push")["left_out"]]
    assert left_out == [
        "BOOT.md",
        "memory/brain.db",
        "skills",
        *(f"MEMORY.md, line {n}" for n in (1, 6, 20)),
    ]
    assert desk.notes() == [
        "(2026-03-04) **tide**: low at noon",
        "Boat / Crew: Two people sail her,\nmostly on Sundays.",
        "Boat / Repairs: New rudder",
        "Boat: Moored at pier 4\n- the key is under the cleat",
    ]
    desk.run("pull")
    assert desk.read("MEMORY.md") == FOREIGN_MEMORY + "\n# Notes\n\n- (2026-03-04) **tide**: low at noon\n"
    desk.edit("MEMORY.md", "- (2026-03-04) **tide**: low at noon\n", "")
    assert desk.run("push")["notes_removed"] == 1
    assert desk.run("push")["changed"] == []


def test_missing_blank_and_bad_files_lose_nothing(desk, user, tmp_path):
    _, forgotten = store(user, "Drinks tea", "Owns a canoe")
    desk.run("pull")
    use(user, "memory_forget", id=forgotten)
    for name, content, cause in [
        ("MEMORY.md", "", "is blank"),
        ("MEMORY.md", "- Drinks tea\n- owns a canoe.", "line 2 would bring back"),
        ("MEMORY.md", "- fine\n- " + "long " * 2000, "line 2: it is longer"),
        ("MEMORY.md", b"- fine\n- caf\xe9", "line 2: this is not UTF-8"),
        ("MEMORY.md", "- " * 100 + "deep", "nested too deeply"),
        ("MEMORY.md", "".join(f"- fact {number}\n" for number in range(10_001)), "max_notes"),
        ("USER.md", "x " * 20_000, "limit is 32,000"),
        (".laneway.json", "<<<<<<< HEAD", "damaged"),
    ]:
        good = desk.read(name)
        desk.write(name, content)
        assert cause in desk.refusal("push")
        desk.write(name, good)
    (desk.path / "MEMORY.md").unlink()
    assert desk.run("push")["changed"] == []
    assert desk.notes() == ["Drinks tea"]
    (tmp_path / "outside").write_text("Not the agent's")
    (desk.path / "MEMORY.md").symlink_to(tmp_path / "outside")
    assert "leads out" in desk.refusal("pull", "--force")
    (desk.path / "MEMORY.md").unlink()
    desk.run("pull")
    desk.edit("MEMORY.md", "tea", "rum")
    desk.run("pull", "--force")
    assert desk.read("MEMORY.md") == "# Memory\n\n- Drinks tea\n"


def test_groups_and_hooks_get_the_shared_documents_and_no_user_md(deploy, model, tmp_path):
    with TelegramServer() as server:
        telegram = Telegram(server)
        hook = {
            "hooks.bell.scheme": "hmac-sha256",
            "hooks.bell.secret": "ding-dong",
            "hooks.bell.prompt": "Ring",
        }
        site = deploy(telegram.settings() | hook)
        replica = site.start()
        phone, group = telegram.phone(replica, "owner"), telegram.group(replica)
        desk = Desk(site, tmp_path / "desk", phone.identity)
        desk.write("SOUL.md", "Speak like a lighthouse keeper.")
        desk.write("USER.md", "Call me Skipper.")
        desk.run("push")
        hooks_desk = Desk(site, tmp_path / "hook", "hook:bell")
        hooks_desk.write("USER.md", "Call me Skipper.")
        hooks_desk.run("push")

        def prompt(ending):
            [*_, asked] = until(lambda: [text for text in model.asked if text.endswith(ending)])
            return model.requests(asked)[-1]["messages"][0]["content"]

        until(lambda: phone.ask("alone") and "lighthouse" in prompt("alone"))
        assert "Skipper" in prompt("alone")
        group.ask(f"@{server.username} together", sender=phone.makes.user)
        signature = "sha256=" + hmac.new(b"ding-dong", b"{}", "sha256").hexdigest()
        replica.http.post(
            "/hooks/bell", content=b"{}", headers={"X-Signature-256": signature}
        ).raise_for_status()
        for ending in ("together", "Ring"):
            assert "lighthouse" in prompt(ending)
            assert "Skipper" not in prompt(ending)
        desk.write("SOUL.md", "")
        desk.run("push")
        until(lambda: phone.ask("alone") and "lighthouse" not in prompt("alone"))
        replica.close(gently=False)


def test_the_documents_survive_a_backup_and_an_empty_store_empties_no_folder(deploy, model, tmp_path):
    source = share_secret_key(deploy())
    desk, file = Desk(source, tmp_path / "desk"), str(tmp_path / "backup.jsonl.gz")
    texts = {
        name: f"The words of {name}"
        for name in ("IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md", "USER.md")
    }
    for name, text in texts.items():
        desk.write(name, text)
    desk.run("push")
    source.cli("backup", file)
    with redis_server.single(tmp_path / "target-store") as server:
        target = share_secret_key(deploy(redis_url=server.url, home=tmp_path / "target"))
        assert "the store is empty" in Desk(target, desk.path).refusal("pull")
        target.cli("restore", file)
        prompt = system_prompt(model, target.user(target.start(), name="owner"))
        assert all(text in prompt for text in texts.values())
