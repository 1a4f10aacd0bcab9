import pytest

from agent_core.identity.principals import Scope
from tests.standins.openai_server import API_KEY
from tests.support.waiting import until

PATH = "/v1/admin/persona"


@pytest.fixture
def admin(shared):
    return shared.user(shared.replicas[1], scopes=[Scope.ADMIN])


def read(admin, principal):
    documents = admin.request("GET", PATH, params={"principal": principal}).json()["documents"]
    return {each["name"]: each for each in documents}


def save(admin, principal, document, text):
    draft = {"principal": principal, "name": document["name"], "version": document["version"], "text": text}
    return admin.request("PUT", PATH, json=draft)


def test_a_saved_document_reaches_turns_on_another_replica_with_secrets_masked(admin, user, model):
    saved = save(admin, user.name, read(admin, user.name)["USER.md"], f"Sails a ketch.  \r\n{API_KEY}").json()
    text = saved["document"]["text"]
    assert saved["masked"]
    assert text.startswith("Sails a ketch.\n")
    assert API_KEY not in text
    assert read(admin, user.name)["USER.md"] == saved["document"]
    until(lambda: user.ask("Hello") and text in model.requests("Hello")[-1]["messages"][0]["content"])


def test_a_change_since_the_reading_is_not_overwritten(admin, user):
    empty = read(admin, user.name)["USER.md"]
    first = save(admin, user.name, empty, "First").json()["document"]
    for text in ("Second", ""):
        assert save(admin, user.name, empty, text).status_code == 409
    assert read(admin, user.name)["USER.md"] == first
    assert save(admin, user.name, first, "").json()["document"] == empty


def test_what_a_push_refuses_is_refused(admin, user):
    document, group = read(admin, user.name)["USER.md"], "telegram:group:-100"
    assert "32,000" in save(admin, user.name, document, "é" * 16_001).json()["error"]
    assert save(admin, user.name, document, "a\0b").status_code == 400
    assert save(admin, group, document, "Text").status_code == 400
    assert all(each["shared"] for each in read(admin, group).values())
    assert read(admin, user.name)["USER.md"] == document
