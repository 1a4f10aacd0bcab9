"""Notes and knowledge through the admin API, and what their owners then recall."""

import base64
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_core.identity.principals import Scope
from tests.standins.openai_server import API_KEY
from tests.support.files import pdf
from tests.support.memory import recall, settle, store
from tests.support.waiting import until

GUIDE = (
    "# Locks\n\nGates open at dawn.\n\n# Tides\n\nSpring tides flood the quay.\n\n# Fees\n\nTwelve crowns."
)


@pytest.fixture
def user(site):
    return site.user(site.replicas[0], "member")


@pytest.fixture
def admin(site, user):
    yield caller(site.user(site.replicas[1], scopes=[Scope.ADMIN]), user.name)
    settle(site)


def caller(operator, principal):
    def call(method, path, status=200, **given):
        given = {
            name: value for name, value in ({"principal": principal} | given).items() if value is not None
        }
        place = "json" if method in ("POST", "PUT") else "params"
        response = operator.request(method, f"/v1/admin{path}", **{place: given})
        assert response.status_code == status, response.text
        return response.json()

    return call


def texts(entries):
    return [each["text"] for each in entries]


def upload(name, content):
    return {"name": name, "file": {"name": name, "base64": base64.b64encode(content).decode()}}


def test_notes_are_paged_newest_first_and_belong_to_one_principal(admin, user):
    notes = [f"Berth {number} is taken" for number in range(5)]
    first, *_ = store(user, *notes)
    page = admin("GET", "/notes", limit=3)
    rest = admin("GET", "/notes", cursor=page["next"])
    assert (texts(page["notes"] + rest["notes"]), page["total"], rest["next"]) == (notes[::-1], 5, None)
    assert texts(admin("GET", "/notes", q="berth 3")["notes"])[0] == notes[3]

    group = f"telegram:group:{secrets.randbelow(10**9)}"
    admin("DELETE", f"/notes/{first}", 404, principal=group)
    admin("PUT", f"/notes/{first}", 404, principal=group, text="Taken over")
    assert admin("GET", "/notes", principal=group)["notes"] == []
    admin("DELETE", f"/notes/{first}")
    assert notes[0] not in recall(user, "berth", limit=10)


def test_an_edited_note_is_indexed_again_and_a_refused_edit_loses_nothing(admin, user, embedder):
    old = admin("POST", "/notes", text="The dinghy is crimson")["id"]
    for text in (" ", "é" * 4001):
        admin("PUT", f"/notes/{old}", 400, text=text)
    assert recall(user, "crimson") == ["The dinghy is crimson"]

    saved = admin("PUT", f"/notes/{old}", text=f"Skipper password {API_KEY}")
    [text] = texts(admin("GET", "/notes")["notes"])
    assert saved["masked"]
    assert API_KEY not in text
    assert recall(user, "skipper") == [text]
    assert "The dinghy is crimson" not in recall(user, "crimson")
    until(lambda: text in [each for _, each in embedder.embedded])
    admin("PUT", f"/notes/{old}", 404, text="From a page that was left open")


def test_of_edits_at_the_same_time_one_wins(admin):
    note = admin("POST", "/notes", text="The dinghy is crimson")["id"]

    def edit(number):
        try:
            return admin("PUT", f"/notes/{note}", text=f"The dinghy has {number} oars")["id"]
        except AssertionError as refusal:
            return None if "not_found" in str(refusal) else refusal

    with ThreadPoolExecutor(6) as pool:
        won = [each for each in pool.map(edit, range(6)) if each]
    assert won == [each["id"] for each in admin("GET", "/notes")["notes"]]
    assert len(won) == 1


@pytest.mark.slow
def test_a_full_memory_refuses_more_and_still_takes_edits(deploy):
    site = deploy({"memory.max_notes": 1, "memory.max_passages": 3})
    admin = caller(site.user(site.start(), scopes=[Scope.ADMIN]), "ada")
    note = admin("POST", "/notes", text="One")["id"]
    assert admin("POST", "/notes", 409, text="Two")["code"] == "memory_full"
    admin("PUT", f"/notes/{note}", text="Three")
    assert texts(admin("GET", "/notes")["notes"]) == ["Three"]

    path = "/knowledge/" + admin("POST", "/knowledge", name="Guide", text=GUIDE)["id"]
    assert admin("POST", "/knowledge", 409, name="Guide", text="Other", replace=True)["code"] == "memory_full"
    admin("PUT", f"{path}/passage", place=0, passage=admin("GET", path)["passages"][0]["id"], text="Shut")
    assert texts(admin("GET", path)["passages"])[::2] == ["Shut", "# Fees\n\nTwelve crowns."]


def test_a_passage_is_edited_in_its_place_unless_it_has_changed(admin, user, embedder):
    path = "/knowledge/" + admin("POST", "/knowledge", name="Guide", text=GUIDE)["id"]
    locks, tides, fees = admin("GET", path)["passages"]
    meant, text = {"place": tides["place"], "passage": tides["id"]}, f"Neaps {secrets.token_hex(4)}"
    edited = admin("PUT", f"{path}/passage", **meant, text=text)
    admin("PUT", f"{path}/passage", 409, **meant, text="From a page that was left open")
    assert admin("GET", path)["passages"] == [locks, edited, fees]
    assert recall(user, "neaps")[0] == text
    assert tides["text"] not in recall(user, "spring tides flood")
    until(lambda: text in [each for _, each in embedder.embedded])

    [hit, *_] = admin("GET", "/knowledge-search", q="crowns")["results"]
    assert admin("GET", path, passage=hit["id"])["passages"] == [fees]
    assert admin("GET", path, limit=2)["next"] == 2

    admin("POST", "/knowledge", 409, name="Guide", text=GUIDE)
    assert admin("POST", "/knowledge", name="Guide", text=GUIDE, replace=True)["status"] == "updated"
    restored = admin("GET", path)
    assert (restored["passages"], restored["document"]["edited"]) == ([locks, tides, fees], False)


def test_passages_that_say_the_same_are_changed_one_at_a_time(admin):
    path = "/knowledge/" + admin("POST", "/knowledge", name="Echo", text="# A\n\nx\n\n# A\n\nx")["id"]
    first, second = admin("GET", path)["passages"]
    edited = admin("PUT", f"{path}/passage", place=1, passage=second["id"], text="y")
    assert admin("GET", path)["passages"] == [first, edited]
    admin("DELETE", f"{path}/passage", 409, place=1, passage=second["id"])
    admin("DELETE", f"{path}/passage", place=0, passage=first["id"])
    admin("DELETE", f"{path}/passage", 400, place=1, passage=edited["id"])
    assert admin("GET", path)["passages"] == [edited]
    admin("DELETE", path)
    admin("GET", path, 404)


@pytest.mark.slow
def test_files_are_uploaded_and_a_bad_one_leaves_the_earlier_version(site, admin, user):
    admin("POST", "/knowledge", **upload("Manual.PDF", pdf("The bilge pump hums")))
    admin("POST", "/knowledge", **upload("é.md", f"\ufeff# Keys\r\n\r\nHatch {API_KEY}\r\n".encode()))
    assert "The bilge pump hums" in recall(user, "bilge pump")[0]
    assert API_KEY not in recall(user, "hatch")[0]
    for content, status, cause in [
        (b"%PDF-1.7 and no more", 400, "PDF"),
        (b"", 400, "empty"),
        (b"x" * (20 * 2**20 + 1), 413, "20 MiB"),
    ]:
        assert (
            cause
            in admin("POST", "/knowledge", status, **upload("Manual.PDF", content), replace=True)["error"]
        )
    assert "UTF-8" in admin("POST", "/knowledge", 400, **upload("a.txt", "é".encode("utf-16")))["error"]
    admin("POST", "/knowledge", 400, name="a", file={"name": "a", "base64": "é"})

    listed = site.cli("knowledge", "list", "--principal", user.name)
    assert [(row["source"], row["passages"]) for row in listed if row["scope"] == user.name] == [
        ("Manual.PDF", 1),
        ("é.md", 1),
    ]
    page = admin("GET", "/knowledge", limit=1)
    rest = admin("GET", "/knowledge", first=page["next"])
    assert {each["name"] for each in page["documents"] + rest["documents"]} == {"Manual.PDF", "é.md"}


def test_a_path_is_never_read(admin, user, tmp_path):
    (file := tmp_path / "private.md").write_text("Hidden treasure")
    admin("POST", "/knowledge", 400, name=str(file), text="x")
    admin("POST", "/knowledge", 400, name="a", file={"name": str(file), "base64": ""})
    admin("POST", "/knowledge", name="a", text=str(file))
    assert "Hidden treasure" not in recall(user, "hidden treasure")
