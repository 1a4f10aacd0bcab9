"""Holds the Telegram stand-in to aiogram, which takes seconds to import and so is imported late."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from pydantic import BaseModel

from tests.standins import telegram_rules as rules
from tests.standins.platform_server import BAD_GATEWAY, DROP, PASS
from tests.standins.telegram_server import TelegramServer
from tests.standins.telegram_updates import user
from tests.support.waiting import until

pytestmark = pytest.mark.slow

KEYBOARD = {"inline_keyboard": [[{"text": "Yes", "callback_data": "y"}]]}


@pytest.fixture
def server():
    with TelegramServer() as server:
        yield server


@pytest.fixture
def api(server):
    with httpx2.Client(base_url=f"{server.url}/bot{server.token}/", trust_env=False) as client:
        yield lambda method, **params: client.post(method, json=params)


def unknown_fields(value):
    if isinstance(value, list):
        return [name for each in value for name in unknown_fields(each)]
    if isinstance(value, BaseModel):
        return [*value.model_extra, *unknown_fields([each for _, each in value])]
    return []


def drive(server, scenario):
    from aiogram import Bot
    from aiogram.client.session.aiohttp import AiohttpSession
    from aiogram.client.telegram import TelegramAPIServer

    async def run():
        async with AiohttpSession(api=TelegramAPIServer.from_base(server.url)) as session:
            await scenario(Bot(server.token, session))

    asyncio.run(run())


def test_aiogram_can_hold_a_conversation(server):
    from aiogram.types import BotCommand, ReplyParameters

    chat = server.group(forum=True)
    asked = server.push(chat.photo(b"pixels", "look", topic=7))

    async def scenario(bot):
        me = await bot.get_me()
        await bot.set_my_commands([BotCommand(command="new", description="Start afresh")])
        await bot.set_webhook("https://bot.example/hook", secret_token="a-b_C")
        info = await bot.get_webhook_info()
        await bot.delete_webhook()
        [update] = await bot.get_updates()
        assert await bot.get_updates(offset=update.update_id + 1) == server.pending == []
        assert (await bot.download(update.message.photo[-1])).read() == b"pixels"
        await bot.send_chat_action(chat.id, "typing", message_thread_id=7)
        reply = ReplyParameters(message_id=update.message.message_id)
        text = '😀 <b>a &lt; b</b> <a href="tg://user?id=5">Bo</a> @alice <code>@robert</code>'
        options = {"message_thread_id": 7, "reply_parameters": reply, "reply_markup": KEYBOARD}
        sent = await bot.send_message(chat.id, text, parse_mode="HTML", **options)
        assert [each.extract_from(sent.text) for each in sent.entities] == [
            "a < b",
            "Bo",
            "@alice",
            "@robert",
        ]
        assert server.shown(chat)[0].marked("mention") == ["Bo", "@alice"]
        await bot.answer_callback_query(chat.press(server.shown(chat)[0], "Yes")["callback_query"]["id"])
        edited = await bot.edit_message_text("42", chat_id=chat.id, message_id=sent.message_id)
        assert (me.id, info.url, info.pending_update_count) == (server.bot_id, "https://bot.example/hook", 1)
        assert unknown_fields([me, info, sent, edited]) == []

    drive(server, scenario)
    [shown] = server.shown(chat)
    assert (shown.text, shown.thread, shown.edits, shown.buttons) == ("42", 7, 1, [])
    assert shown.reply_to == asked["message"]["message_id"]
    assert server.refusals == []


def test_aiogram_recognises_the_scripted_errors(server):
    from aiogram import exceptions

    faults = {
        rules.BLOCKED: exceptions.TelegramForbiddenError,
        rules.CANT_PARSE: exceptions.TelegramBadRequest,
        rules.migrated(-100123): exceptions.TelegramMigrateToChat,
        rules.SERVER_ERROR: exceptions.TelegramServerError,
        BAD_GATEWAY: exceptions.ClientDecodeError,
        DROP: exceptions.TelegramNetworkError,
        rules.too_many_requests(30): exceptions.TelegramRetryAfter,
    }
    server.on("sendMessage", 5, PASS, *faults)

    async def scenario(bot):
        await bot.send_message(5, "passed")
        for expected in faults.values():
            with pytest.raises(expected):
                await bot.send_message(5, expected.__name__)
        assert server.refusals == []
        with pytest.raises(exceptions.TelegramRetryAfter):
            await bot.send_message(5, "too soon")

    drive(server, scenario)
    assert server.wait_for(5) == ["passed", "TelegramNetworkError"]
    assert len(server.refusals) == 1


def test_every_builder_makes_an_update_that_aiogram_knows_in_full(server, api):
    from aiogram.types import Update

    for chat in (server.private(), server.group(), server.group(forum=True)):
        api("sendMessage", chat_id=chat.id, text="Sure?", reply_markup=KEYBOARD)
        [shown] = server.shown(chat)
        first = chat.text(f"/new@{server.username} 😀 @{server.username}")
        updates = [first, chat.text("a", topic=9), chat.text("b", reply_to=shown, sender=user("Bo"))]
        updates += [chat.photo(caption="@alice", media_group_id="1"), chat.voice(), chat.document()]
        updates += [chat.sticker(), chat.location(), chat.forwarded("c"), chat.from_bot("d")]
        updates += [
            chat.edit(first, "e"),
            chat.press(shown),
            chat.my_chat_member(),
            chat.my_chat_member("member"),
        ]
        parsed = [Update.model_validate(each) for each in updates]
        assert unknown_fields(parsed) == []
        assert len({each.update_id for each in parsed}) == len(parsed)
        found = [
            (each.type, each.extract_from(parsed[0].message.text)) for each in parsed[0].message.entities
        ]
        assert found == [("bot_command", f"/new@{server.username}"), ("mention", f"@{server.username}")]


def test_the_parameters_are_aiograms():
    from aiogram import enums, methods, types

    tables = {getattr(methods, name[0].upper() + name[1:]): row for name, row in rules.PARAMETERS.items()}
    tables[types.ReplyParameters] = rules.OBJECTS["reply_parameters"]
    tables[types.LinkPreviewOptions] = rules.OBJECTS["link_preview_options"]
    tables[types.InlineKeyboardMarkup] = rules.OBJECTS["reply_markup"]
    tables[types.InlineKeyboardButton] = rules.BUTTON
    # These have alternatives (inline, rich and ephemeral messages) that the stand-in lacks.
    stricter = (methods.EditMessageText, methods.EditMessageReplyMarkup, types.ReplyParameters)
    for model, (required, optional) in tables.items():
        assert set(f"{required} {optional}".split()) <= set(model.model_fields)
        needed = {name for name, field in model.model_fields.items() if field.is_required()}
        assert needed <= set(required.split()) if model in stricter else needed == set(required.split())
    assert {each.value for each in enums.ChatAction} == rules.ACTIONS


@pytest.mark.parametrize(
    ("params", "complaint"),
    [
        ({"text": "é < b"}, 'can\'t parse entities: Unsupported start tag "" at byte offset 3'),
        ({"text": "<p>a</p>"}, 'Unsupported start tag "p"'),
        ({"text": "<b><i>test</b></i>"}, 'Unmatched end tag at byte offset 10, expected "</i>"'),
        ({"text": "<b>a"}, "Can't find end tag"),
        ({"text": "a</b>"}, "Unexpected end tag"),
        ({"text": "<a href=https://a.example>a</a>"}, "Unexpected end of name token"),
        ({"text": "<b> </b>"}, "must be non-empty"),
        ({"text": "😀" * 4097}, "message is too long"),
        ({"message_thread_id": 1}, "thread not found"),
        ({"reply_parameters": {"message_id": 99}}, "message to be replied not found"),
        ({"reply_markup": {"inline_keyboard": [[{"text": "a", "callback_data": "é" * 33}]]}}, "BUTTON_DATA"),
        ({"parsemode": "HTML"}, "unknown field"),
    ],
)
def test_a_faulty_message_is_refused_and_listed(server, api, params, complaint):
    answer = api("sendMessage", **{"chat_id": 5, "text": "a", "parse_mode": "HTML"} | params)
    assert answer.status_code == 400
    assert complaint in answer.json()["description"]
    assert (len(server.refusals), server.shown(5)) == (1, [])


def test_length_is_counted_after_parsing(server, api):
    text = f'<pre><code class="language-c">{"&amp;" * 4096}</code></pre>'
    api("sendMessage", chat_id=5, text=text, parse_mode="HTML")
    assert server.shown(5)[0].marked("pre") == ["&" * 4096]


def test_edits_that_change_nothing_or_come_too_late_are_no_bug(server, api):
    number = api("sendMessage", chat_id=5, text="a").json()["result"]["message_id"]
    assert "not modified" in api("editMessageText", chat_id=5, message_id=number, text="a ").text
    server.delete(5, number)
    assert "not found" in api("editMessageText", chat_id=5, message_id=number, text="b").text
    assert server.refusals == []


def test_bad_tokens_webhooks_commands_and_big_files_are_refused(server, api):
    assert httpx2.get(f"{server.url}/bot1:wrong/getMe", trust_env=False).status_code == 401
    assert "HTTPS" in api("setWebhook", url="http://bot.example").text
    assert "ports" in api("setWebhook", url="https://bot.example:8080").text
    assert "unallowed" in api("setWebhook", url="https://bot.example", secret_token="a=").text
    assert "INVALID" in api("setMyCommands", commands=[{"command": "New", "description": "a"}]).text
    assert "too big" in api("getFile", file_id=server.add_file(bytes(21 * 2**20))).text


def test_each_limit_on_pace_answers_429(server, api):
    def send(chats):
        return [api("sendMessage", chat_id=chat, text="a").status_code for chat in chats]

    assert send([5] * 5) == [200] * 4 + [429]
    server.chat_per_sec = None
    assert send([-5] * 21) == [200] * 20 + [429]
    server.overall_per_sec = 2
    assert 429 in send(range(10, 20))


def test_the_older_poll_loses(server, api):
    with ThreadPoolExecutor() as pool:
        older = pool.submit(api, "getUpdates", timeout=4)
        until(lambda: server.open_polls)
        newer = pool.submit(api, "getUpdates", timeout=4)
        assert "terminated by other getUpdates" in older.result().text
        update = server.push(server.private().text("hi"))
        assert newer.result().json()["result"] == [update]
    api("setWebhook", url="https://bot.example")
    assert "webhook is active" in api("getUpdates").text
    assert (server.conflicts, server.open_polls) == (2, 0)


def test_a_poll_ends_when_its_client_has_gone(server):
    with pytest.raises(httpx2.ReadTimeout):
        httpx2.get(f"{server.url}/bot{server.token}/getUpdates?timeout=50", timeout=0.3, trust_env=False)
    until(lambda: not server.open_polls, secs=5)


@pytest.mark.parametrize("after", [False, True])
def test_a_discarded_request_counts_only_if_it_had_taken_effect(server, api, after):
    pause = server.hold("sendMessage", 5, after=after)
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(api, "sendMessage", chat_id=5, text="a")
        pause.reached()
        pause.discard()
        assert isinstance(sending.exception(), httpx2.TransportError)
    assert len(server.shown(5)) == after
    assert [each.status for each in server.calls("sendMessage", 5)] == ["dropped"]
