"""What is particular to email, against Dovecot and aiosmtpd."""

import base64
import hmac
import re
from types import SimpleNamespace

import pytest

from agent_core.lanes.settings import DAY_SECS
from tests.standins.mail_dovecot import ADDRESS, PASSWORD
from tests.standins.openai_server import call, say
from tests.support.mail import AUTHSERV_ID, Email, new_id
from tests.support.platforms import dead_letter, wait_until_idle
from tests.support.waiting import until

pytestmark = pytest.mark.slow
MAX_BYTES = 200_000
NOTIFIED = "notified@people.example"


def hook(name, to):
    values = {"scheme": "github", "secret": "hook-secret", "prompt": "Alert", "deliver_to": to}
    return {f"hooks.{name}.{key}": value for key, value in values.items()}


@pytest.fixture(scope="module")
def office(open_site):
    """The channel `idle` has another server, and implicit TLS; `polled` has a server without IDLE or TLS."""
    with Email.opened() as email, Email.opened() as idle, Email.opened(idle=False, tls=False) as polled:
        early = idle.phone(None)
        backlog = {
            age: idle.dovecot.deliver(early.makes.text(f"{age} s old"), age)
            for age in (900 * DAY_SECS, 7200, 60)
        }
        ports = {"imap_port": idle.dovecot.tls_port, "smtp_port": idle.server.tls_port}
        plain = {"imap_tls": "none", "smtp_tls": "none", "smtp_port": polled.server.plain_port}
        settings = {
            "gateway.metrics_public": True,
            **email.settings(max_mail_bytes=MAX_BYTES, max_replies_per_day=6),
            "channels.email.allow_from": [*email.settings()["channels.email.allow_from"], NOTIFIED],
            **idle.settings("idle", poll_secs=60, imap_tls="implicit", smtp_tls="implicit", **ports),
            **polled.settings("polled", **plain),
            **hook("alerts", f"email:{NOTIFIED.upper()}"),
            **hook("astray", "email:nobody@nowhere.invalid"),
        }
        with open_site(settings) as site:
            email.wait_for_listener(site.start())
            early_replies = idle.server.wait_for(early.chat)
            wait_until_idle(site)
            yield SimpleNamespace(**locals())
        assert email.server.refusals + idle.server.refusals + polled.server.refusals == []


@pytest.fixture
def site(office, model):
    yield office.site
    wait_until_idle(office.site)


@pytest.fixture
def ada(office, site):
    return office.email.phone(site.replicas[0])


def fire(site, name):
    signature = "sha256=" + hmac.new(b"hook-secret", b"{}", "sha256").hexdigest()
    headers = {"X-Hub-Signature-256": signature, "X-GitHub-Delivery": name, "X-GitHub-Event": "push"}
    response = site.replicas[0].http.post(f"/hooks/{name}", content=b"{}", headers=headers)
    assert response.is_success, response.text


def test_a_reply_is_threaded_marked_and_sent_only_to_from(ada):
    first = new_id().replace("<", "<" + "long" * 30)
    others = {"Reply_To": "eve@evil.example", "Cc": "bob@people.example", "From": ada.chat.upper()}
    answer = ada.answer_to(ada.makes.first("Hello", Subject="Plans", Message_ID=first, **others))
    assert answer == "echo: Hello\n\n[Subject: Plans]"
    [one] = ada.shown()
    assert (one.mail["Subject"], one.mail["Auto-Submitted"]) == ("Re: Plans", "auto-replied")
    assert dict(one.mail.raw_items())["In-Reply-To"] == first
    assert [part.get_content_type() for part in one.mail.iter_parts()] == ["text/plain", "text/html"]

    second, *between = (new_id() for _ in range(500))
    headers = {"Subject": "RE: AW: Re[2]: Plans", "References": "\n ".join([first, *between, one.id])}
    assert ada.answer_to(ada.makes.reply(one, "More", Message_ID=second, **headers)) == "echo: More"
    two = ada.shown()[1].mail
    assert (two["Subject"], two["In-Reply-To"]) == ("Re: Plans", second)
    assert two["References"].split() == [first, *between[-8:], one.id, second]


def test_a_thread_is_a_conversation_within_its_sender(office, site, ada, model):
    ada.answer_to(ada.makes.first("one"))
    [answer] = ada.shown()
    ada.answer_to(ada.makes.first("apart"))
    ada.answer_to(ada.makes.reply(answer, "two", References=None))
    eve = office.email.phone(site.replicas[0])
    eve.answer_to(eve.makes.reply(answer, "intruding"))
    assert [model.history(each) for each in ("apart", "two", "intruding")] == [[], ["one", "echo: one"], []]


def test_mail_without_an_id_is_answered_once_and_its_answer_can_be_followed(site, ada, model):
    mail = ada.makes.first("no id", Message_ID=None)
    ada.deliver(mail, mail)
    wait_until_idle(site)
    [answer] = ada.shown()
    assert (answer.reply_to, answer.mail["References"]) == (None, None)
    ada.answer_to(ada.makes.reply(answer, "next"))
    assert model.history("next") == ["no id", "echo: no id"]


def test_a_command_above_a_quote_and_a_mailto_link_act_on_their_thread(ada, model):
    ada.answer_to(ada.makes.first("one"))
    ada.answer_to(ada.makes.reply(ada.shown()[0], "/queue\nThanks"))
    menu = ada.shown()[1]
    assert "first line:\n/queue collect\n" in menu.text
    ada.answer_to(ada.makes.press(menu, "steer"))
    assert "/queue steer" not in ada.answer_to(ada.makes.reply(menu, "/queue")).partition("first line")[2]
    assert "not sent to the agent" not in ada.answer_to(ada.makes.reply(menu, "/new"))
    ada.answer_to(ada.makes.reply(menu, "fresh"))
    assert (model.asked, model.history("fresh")) == (["one", "fresh"], [])


def test_a_notification_needs_only_an_address_and_answers_to_it_stay_together(office, site, ada, model):
    fire(site, "alerts")
    office.email.server.wait_for(NOTIFIED)
    [told] = office.email.server.shown(NOTIFIED)
    assert told.text.startswith(told.mail["Subject"].removesuffix("…"))
    assert (told.mail["Subject"][:6], told.mail["Auto-Submitted"]) == ("echo: ", "auto-generated")
    ada.makes.address = ada.chat = NOTIFIED
    ada.answer_to(ada.makes.reply(told, "Why?", References=None))
    ada.answer_to(ada.makes.reply(ada.shown()[1], "And?"))
    assert model.history("And?")[-2:] == ["Why?", "echo: Why?"]


def test_an_answer_to_a_reminder_goes_on_in_the_conversation_that_set_it(ada, model):
    model.on("remind me", call(("cron_create", {"when": "in 1s", "text": "Dentist"})), say("Set."))
    ada.answer_to(ada.makes.first("remind me"))
    assert sorted(ada.sees(2)) == ["Dentist", "Set."]
    [reminder] = [each for each in ada.shown() if not each.reply_to]
    ada.answer_to(ada.makes.reply(reminder, "When?"))
    assert model.history("When?")[0] == "remind me"


def test_a_recipient_that_the_server_refuses_is_a_dead_letter(site):
    fire(site, "astray")
    assert "550 5.1.2" in dead_letter(site, "hook:astray")["cause"]


def test_neither_a_subject_nor_an_answer_can_add_headers_or_markup(ada, model):
    inner = "=?utf-8?q?x=0D=0ABcc:_eve@evil.example?="
    subject = base64.b64encode(f"é\r\nCc: eve@evil.example {inner}".encode()).decode()
    model.on(
        "markup", say('![x](https://a.example/x.png) <img src="https://a.example">\n\n```\n.\n  <a>\n```')
    )
    ada.answer_to(ada.makes.text("markup", Subject=f"=?utf-8?b?{subject}?=", References="<a.main.laneway@b>"))
    [shown] = ada.shown()
    assert shown.mail["Subject"] == f"Re: é Cc: eve@evil.example {inner}"
    assert (shown.mail["Cc"], shown.mail["Bcc"], shown.preview) == (None, None, False)
    assert (shown.marked("link"), shown.marked("pre")) == (["x"], [".\n  <a>"])


def test_ignored_mail_is_marked_read_and_the_operator_can_see_why(office, site, ada, model):
    [replica], dovecot = site.replicas, office.email.dovecot
    mails = {
        "unvouched": ada.makes.text("forged", Authentication_Results="mx.else.example; none"),
        "automatic": ada.makes.text("away", Auto_Submitted="auto-replied"),
        "list": ada.makes.text("news", List_Id="<a.people.example>"),
        "own": ada.makes.text("loop", From=ADDRESS),
        "unreadable": ada.makes.text("deep", From="(" * 3000),
        "ambiguous": b"\xff\xfe not a mail",
    }
    before = dovecot.fetches()
    names = [dovecot.deliver(mail) for mail in mails.values()]
    assert ada.ask("genuine") == "echo: genuine"
    assert all(map(dovecot.is_read, names))
    assert dovecot.fetches() - before == len(mails) + 1
    assert model.asked == ["genuine"]
    causes = {line["reason"]: line["cause"] for line in replica.log("mail_ignored")}
    assert causes.keys() >= mails.keys()
    assert f"header from {AUTHSERV_ID}. It has one from mx.else.example" in causes["unvouched"]
    assert replica.metric("channel_events_total", outcome="unvouched") == 1


def test_a_mail_that_is_too_large_or_too_deep_gets_a_short_answer(ada, model):
    assert "larger than my limit of 0.191 MB" in ada.answer_to(ada.makes.document(bytes(MAX_BYTES), "big"))
    head = ada.makes.text("").partition(b"Content-Type")[0]
    nest = b"".join(
        b"Content-Type: multipart/mixed; boundary=b%d\r\n\r\n--b%d\r\n" % (n, n) for n in range(2000)
    )
    assert "too complex to read" in ada.answer_to(head + nest)
    assert model.asked == []


def test_an_attached_text_is_read_in_its_charset(ada, model):
    mail = ada.makes.mail("read")
    mail.add_attachment("привет", charset="koi8-r", cte="base64", filename="a.txt")
    ada.answer_to(mail.as_bytes())
    assert "<untrusted>привет" in model.asked[0]


def test_replies_to_one_sender_are_capped(site, ada, model):
    ada.deliver(*(ada.makes.text(f"number {number}") for number in range(8)))
    wait_until_idle(site)
    assert len(model.asked) == 6
    assert sum("6 replies a day" in text for text in ada.sees(7)) == 1


def test_a_first_start_leaves_old_unread_mail_alone(office):
    until(lambda: office.idle.dovecot.is_read(office.backlog[60]))
    assert office.early.sees() == ["echo: 60 s old"]
    assert [age for age, name in office.backlog.items() if office.idle.dovecot.is_read(name)] == [60]


def test_idle_brings_mail_long_before_the_next_poll(office, site):
    phone = office.idle.phone(None)
    for number in range(3):
        office.idle.push(phone.makes.text(f"pushed {number}"))
        assert phone.sees(number + 1)[-1] == f"echo: pushed {number}"


def test_a_server_without_idle_is_polled(office, site):
    phone = office.polled.phone(None)
    with office.polled.dovecot.client() as client:
        assert b"IDLE" not in client.capability()[1][0]
    office.polled.push(phone.makes.text("polled"))
    assert phone.sees() == ["echo: polled"]


def test_a_new_uidvalidity_loses_no_mail_and_gives_no_other_mails_file(office, site, model):
    phone, thinking = office.polled.phone(None), model.hold("busy")
    office.polled.push(phone.makes.text("busy"))
    thinking.reached()
    name = office.polled.push(phone.makes.document(b"text", name="a.txt"))
    until(lambda: office.polled.dovecot.is_read(name))
    with office.polled.dovecot.client() as client:
        client.select()
        [before] = client.response("UIDVALIDITY")[1]
    office.polled.dovecot.set_uidvalidity(int(before) + 1)
    office.polled.push(phone.makes.text("after"))
    thinking.release()
    assert phone.sees(3) == ["echo: busy", "I could not download this file. Send it again.", "echo: after"]


def test_a_mail_that_the_server_cannot_give_does_not_hold_up_the_rest(office, site):
    phone, dovecot = office.polled.phone(None), office.polled.dovecot
    damaged = [dovecot.deliver(phone.makes.text("damaged"), mode=0) for _ in range(2)]
    dovecot.deliver(phone.makes.text("sound"))
    assert phone.sees() == ["echo: sound"]
    assert not any(map(dovecot.is_read, damaged))


def test_mail_is_marked_as_seen_only_once_it_is_stored(office, site, ada):
    [replica], dovecot = site.replicas, office.email.dovecot
    before = dovecot.fetches()
    site.redis.kill()
    name = dovecot.deliver(ada.makes.text("in an outage"))
    until(lambda: dovecot.fetches() > before and replica.log("redis_away"))
    assert not dovecot.is_read(name)
    site.redis.start()
    assert ada.sees() == ["echo: in an outage"]
    until(lambda: dovecot.is_read(name))


def test_a_channel_that_cannot_work_is_down_with_the_fix_and_is_never_downgraded(office, deploy):
    email, polled = office.email, office.polled
    cases = [
        (email, {"password": "wrong-password"}, "IMAP server .* refused the login .* app password"),
        (email, {"smtp_password": "wrong-password"}, "SMTP server .* refused the login .*535"),
        (email, {"ca_file": None}, "IMAP server .* cannot be trusted: .* set ca_file"),
        (email, {"smtp_port": polled.server.port}, "SMTP server .* cannot be trusted"),
        (email, {"smtp_port": email.server.plain_port}, "SMTP server .*STARTTLS.* smtp_tls"),
        (polled, {}, "IMAP server .* does not offer STARTTLS"),
        (email, {"mailbox": "Missing"}, "cannot open Missing"),
    ]
    settings = {}
    with email.dovecot.client() as client:
        for number, (platform, changes, _) in enumerate(cases):
            client.create(f"box{number}")
            settings |= platform.settings(f"c{number}", **{"mailbox": f"box{number}"} | changes)
    replica = deploy(settings).start()
    until(lambda: len({line["channel"] for line in replica.log("channel_down")}) == len(cases))
    causes = {line["channel"]: line["cause"] for line in replica.log("channel_down")}
    for number, (_, _, cause) in enumerate(cases):
        assert re.search(cause, causes[f"c{number}"])
    assert not re.search(f"{PASSWORD}|wrong-password", replica.log_text())
