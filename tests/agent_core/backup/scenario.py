"""A store with one of everything, and the proof through the public door that a copy of it works."""

import re

from tests.standins import telegram_updates
from tests.standins.openai_server import call, fail
from tests.standins.telegram_server import TelegramServer
from tests.support.deployment import User, types_of
from tests.support.files import photo
from tests.support.platforms import Phone, Telegram
from tests.support.waiting import until

SECRET_KEY = "a-secret-key-for-tests-only-0123456789"
BOT_ID, APPROVED, UNANSWERED = 7000, 7001, 2001


def telegram_server():
    """Always the same bot, since its id is part of each chat's address."""
    server = TelegramServer(chat_per_sec=None)
    server.bot_id = server.me["id"] = BOT_ID
    server.token = f"{BOT_ID}:{'A' * 35}"
    return server


def settings(server):
    return Telegram(server).settings() | {"providers.main.max_retries": 0}


def share_secret_key(site):
    (site.home / "secret.key").write_text(SECRET_KEY)
    return site


def _phone(server, replica, number):
    chat = server.private(telegram_updates.user(id=number))
    return Phone(Telegram(server), replica, chat, chat.id, f"telegram:{chat.id}")


def fill(site, model, server):
    """Leaves a replica in mid-work, and returns what its clients know."""
    replica = site.start()
    user = site.user(replica, name="tester")
    answered = user.post("first, in Ünïcödé 🚦", key="first").json()["id"]
    model.on("note", call(("memory_store", {"text": "allergic to peanuts"})))
    user.ask("note", session="notes")
    model.on("fails", call(("send_invoice", {"customer": "before the failure"})), fail(500))
    assert user.post("fails", key="fails", session="failing").status_code == 502

    model.on("half run", call(("send_invoice", {"customer": "in mid-call", "after": "never"})))
    half_run = user.send("half run", session="busy")
    until(lambda: "invoice in mid-call" in site.ledger())
    queued = user.send("queued", key="queued", session="busy")

    phone = _phone(server, replica, APPROVED)
    site.cli("pair", "approve", re.search(r"code is (\w+)", phone.ask("/start"))[1])
    phone.sees(2)
    update = phone.makes.photo(photo(8, 8), "look")
    phone.answer_to(update)

    waiting = _phone(server, replica, UNANSWERED)
    sending = waiting.hold()
    waiting.say("unsent")
    sending.reached()
    turns = {"answered": answered, "half_run": half_run, "queued": queued}
    return {"token": user.token, "code": site.cli("pair")["code"], "update": update, **turns}


def check(site, model, server, known):
    """`server` is a new stand-in, which has seen nothing of `fill`."""
    phone, waiting = _phone(server, None, APPROVED), _phone(server, None, UNANSWERED)
    model.asked.clear()
    phone.replica = replica = site.start()
    user = User(replica, known["token"])
    assert replica.pair(known["code"]).status_code == 200

    assert user.ended(known["queued"])["response"] == "echo: queued"
    assert user.turn(known["half_run"])["status"] == "done"
    assert "outcome is unknown" in model.tool_results("half run")[0]
    assert model.history("queued")[0] == "half run"
    assert user.post("queued", key="queued", session="busy").json()["id"] == known["queued"]

    repeat = user.post("first, in Ünïcödé 🚦", key="first").json()
    assert (repeat["id"], repeat["status"]) == (known["answered"], "duplicate")
    with user.socket("after=0") as socket:
        assert types_of(socket.read_until("done")) == ["accepted", "done"]
    user.ask("second")
    assert model.history("second") == ["first, in Ünïcödé 🚦", "echo: first, in Ünïcödé 🚦"]

    model.on("recall", call(("memory_recall", {"query": "peanut"})))
    user.ask("recall", session="notes")
    assert "allergic to peanuts" in model.tool_results("recall")[-1]

    until(lambda: replica.metric("dead_letters_held") == 1)
    user.ask("fails", key="fails", session="failing")
    assert model.tool_results("fails") == ["Invoiced before the failure 100."]

    assert waiting.sees() == ["echo: unsent"]
    phone.deliver(known["update"])
    phone.makes.messages[known["update"]["message"]["message_id"]] = known["update"]["message"]
    assert phone.answer_to(phone.makes.text("and now?") | {"update_id": 1}) == "echo: and now?"
    assert model.history("and now?") == ["look <image>", "echo: look <image>"]

    assert site.ledger() == []
    assert sorted(model.asked) == ["and now?", "fails", "half run", "queued", "recall", "recall", "second"]
