import hmac
import json

import httpx2
import pytest

from tests.standins.whatsapp_events import id_of
from tests.standins.whatsapp_rules import error
from tests.standins.whatsapp_server import WhatsAppServer


@pytest.fixture
def server():
    with WhatsAppServer() as server:
        yield server


@pytest.fixture
def client(server):
    headers = {"Authorization": f"Bearer {server.access_token}"}
    with httpx2.Client(base_url=server.url, headers=headers, trust_env=False) as client:
        yield client


@pytest.fixture
def post(server, client):
    """Posts to /messages, and gives the error's code or None."""

    def post(**body):
        answer = client.post(
            f"/{server.phone_number_id}/messages", json={"messaging_product": "whatsapp"} | body
        )
        return answer.json().get("error", {}).get("code")

    return post


@pytest.fixture
def ada(server):
    person = server.person()
    person.text("hello")
    return person


def text(body="a"):
    return {"type": "text", "text": {"body": body}}


def buttons(*titles, body="Sure?"):
    replies = [{"type": "reply", "reply": {"id": str(n), "title": title}} for n, title in enumerate(titles)]
    content = {"type": "button", "body": {"text": body}, "action": {"buttons": replies}}
    return {"type": "interactive", "interactive": content}


def template(name, *values):
    body = {"type": "body", "parameters": [{"type": "text", "text": value} for value in values]}
    return {
        "type": "template",
        "template": {"name": name, "language": {"code": "en_US"}, "components": [body]},
    }


def test_what_cannot_be_sent_is_refused_and_listed(server, post, ada):
    cases = [
        (text("a" * 4097), 100),
        (text(""), 100),
        (text() | {"quote": "a"}, 100),
        (text() | {"context": {"message_id": "wamid.unknown"}}, 131009),
        (buttons("a", "b", "c", "d"), 131009),
        (buttons("a", "a"), 131009),
        (buttons("a" * 21), 131009),
        (buttons("a", body="a" * 1025), 131009),
        (template("unregistered"), 132001),
        (template("hello_world", "a"), 132000),
        (template("agent_reply", "a\nb"), 132018),
        (template("agent_reply", "a" * 1024), 132005),
    ]
    assert [post(to=ada.phone, **body) for body, _ in cases] == [code for _, code in cases]
    assert (len(server.refusals), server.shown(ada)) == (len(cases), [])


def test_a_person_has_one_chat_and_their_id_goes_in_recipient(server, post, ada):
    assert post(to=f"+{ada.phone}", **text("*_one_* a_b_c **x `*y*`")) is None
    assert post(recipient=ada.user_id, **text("two")) is None
    assert post(to=ada.user_id, **text("lost")) is None
    assert server.wait_for(ada.user_id) == server.wait_for(ada.phone) == ["one a_b_c **x *y*", "two"]
    assert len(server.refusals) == 1


def test_only_templates_pass_a_closed_window(server, post):
    person = server.person()
    person.text("long ago", age=25 * 3600)
    assert post(to=person.phone, **text()) == 131047
    server.close_window(person, late=True)
    assert post(to=person.phone, **text("lost")) is None
    assert post(to=person.phone, **template("hello_world")) is None
    person.text("back again")
    assert post(to=person.phone, **text("welcome")) is None
    assert server.wait_for(person) == ["Hello World", "welcome"]
    assert [each.text for each in server.undelivered(person)] == ["lost"]
    assert server.refusals == []


def test_throttles_come_as_400(server, post, ada):
    server.on("send", ada, error(130429))
    assert [post(to=ada.phone, **text()) for _ in range(47)] == [130429, *[None] * 45, 131056]
    assert {each.status for each in server.calls("send", ada)} == {200, 400}
    assert len(server.refusals) == 1


def test_a_receipt_needs_an_inbound_id(server, post, ada):
    assert post(status="read", message_id=id_of(ada.text("a")), typing_indicator={"type": "text"}) is None
    assert post(status="read", message_id="wamid.unknown") == 131009
    assert len(server.calls("typing", ada)) == 1


def test_media_needs_the_token(server, client, ada):
    url = client.get(f"/{ada.image(b'pixels')['messages'][0]['image']['id']}").json()["url"]
    assert client.get(url).content == b"pixels"
    assert client.get(url, headers={"Authorization": "Bearer wrong"}).json()["error"]["code"] == 190
    assert client.get(f"/{server.phone_number_id}").json()["id"] == server.phone_number_id


def test_a_webhook_batches_events_under_one_signature(server, post, ada):
    post(to=ada.phone, **buttons("Yes", "No"))
    [shown] = server.shown(ada)
    messages = [ada.voice(), ada.document(), ada.sticker(), ada.location(), ada.reaction(shown)]
    messages += [ada.press(shown, "No"), ada.template_button("Go on"), ada.system()]
    statuses = [ada.status(shown, "sent"), ada.status(shown, "failed", 131026)]
    request = server.webhook(ada.text("é/", by="user_id"), [messages, statuses])
    digest = hmac.new(server.app_secret.encode(), request["content"], "sha256").hexdigest()
    assert request["headers"]["X-Hub-Signature-256"] == f"sha256={digest}"
    entries = json.loads(request["content"])["entry"]
    [alone], [batch, reports] = ([change["value"] for change in entry["changes"]] for entry in entries)
    assert "from" not in alone["messages"][0]
    assert alone["messages"][0]["text"] == {"body": "é/"}
    assert (len(batch["contacts"]), len(batch["messages"]), len(reports["statuses"])) == (1, 8, 2)
    assert server.shown(ada.user_id) == [shown]
