"""The Bot API's errors, and the checks that need to know nothing of a chat."""

import json
import re
from urllib.parse import urlsplit

from tests.standins.platform_server import Refusal
from tests.standins.telegram_html import BadMarkup, read_text

# Required, then optional. Telegram ignores a parameter that it does not know, which would hide a misspelling.
_TEXT = "parse_mode link_preview_options reply_markup"
PARAMETERS = {
    "getMe": ("", ""),
    "setWebhook": ("url", "secret_token max_connections allowed_updates drop_pending_updates"),
    "deleteWebhook": ("", "drop_pending_updates"),
    "getWebhookInfo": ("", ""),
    "getUpdates": ("", "offset limit timeout allowed_updates"),
    "setMyCommands": ("commands", "scope language_code"),
    "sendMessage": ("chat_id text", f"{_TEXT} message_thread_id reply_parameters disable_notification"),
    "editMessageText": ("chat_id message_id text", _TEXT),
    "editMessageReplyMarkup": ("chat_id message_id", "reply_markup"),
    "sendChatAction": ("chat_id action", "message_thread_id"),
    "answerCallbackQuery": ("callback_query_id", "text show_alert cache_time"),
    "getFile": ("file_id", ""),
}
OBJECTS = {
    "reply_parameters": ("message_id", "allow_sending_without_reply"),
    "link_preview_options": ("", "is_disabled url prefer_small_media prefer_large_media show_above_text"),
    "reply_markup": ("inline_keyboard", ""),
}
BUTTON = ("text", "callback_data url style")
INTEGERS = {"chat_id", "message_id", "message_thread_id", "offset", "limit", "timeout", "max_connections"}
STRINGS = {"text", "url", "secret_token", "parse_mode", "action", "callback_query_id", "file_id"}
STRINGS |= {"language_code"}
ACTIONS = {"typing", "choose_sticker", "find_location", "record_video", "record_voice", "record_video_note"}
ACTIONS |= {"upload_photo", "upload_video", "upload_voice", "upload_document", "upload_video_note"}


def error(status, description, *, bug=False, **parameters):
    body = {"ok": False, "error_code": status, "description": description}
    body |= {"parameters": parameters} if parameters else {}
    return Refusal(status, body, description, bug=bug, retry_after=parameters.get("retry_after", 0))


def too_many_requests(secs, *, bug=False):
    return error(429, f"Too Many Requests: retry after {secs}", bug=bug, retry_after=secs)


def migrated(chat_id):
    return error(400, "Bad Request: group chat was upgraded to a supergroup chat", migrate_to_chat_id=chat_id)


BLOCKED = error(403, "Forbidden: bot was blocked by the user")
KICKED = error(403, "Forbidden: bot was kicked from the supergroup chat")
CHAT_NOT_FOUND = error(400, "Bad Request: chat not found")
THREAD_NOT_FOUND = error(400, "Bad Request: message thread not found")
CANT_PARSE = error(400, "Bad Request: can't parse entities: Unexpected end tag at byte offset 0")
TOO_LONG = error(400, "Bad Request: message is too long")
SERVER_ERROR = error(500, "Internal Server Error")


def require(condition, complaint, *, bug=True):
    if not condition:
        raise error(400, f"Bad Request: {complaint}", bug=bug)


def decoded(name, value):
    """Telegram takes any parameter as a string, which is all that a form can hold."""
    try:
        return json.loads(value) if isinstance(value, str) and name not in STRINGS else value
    except ValueError:
        return value


def check_parameters(method, params):
    _check_fields(method, params, *PARAMETERS[method])
    for name, value in params.items():
        require(name not in INTEGERS or type(value) is int, f"{name} must be a Number")
        require(name not in STRINGS or isinstance(value, str), f"{name} must be a String")
        if name in OBJECTS:
            _check_fields(name, value, *OBJECTS[name])


def _check_fields(what, value, required, optional):
    require(isinstance(value, dict), f"can't parse {what} JSON object")
    for name in required.split():
        require(name in value, f'can\'t find field "{name}" in {what}')
    for name in value:
        require(name in f"{required} {optional}".split(), f'unknown field "{name}" in {what}')


def content(params, too_long="message is too long"):
    """The fields of a `Shown` that come of a message's text."""
    source, mode = params["text"], params.get("parse_mode", "").lower()
    require(mode in ("", "html"), "unsupported parse_mode")
    require(not re.search("[\ud800-\udfff]", source), "text must be encoded in UTF-8")
    require(len(source.encode()) <= 32768, "text is too long")
    try:
        text, entities = read_text(source, html=mode == "html")
    except BadMarkup as fault:
        raise error(400, f"Bad Request: can't parse entities: {fault}", bug=True) from None
    require(text.strip(), "text must be non-empty" if source else "message text is empty")
    require(len(text) <= 4096, too_long)
    preview = not params.get("link_preview_options", {}).get("is_disabled")
    return {"text": text, "source": source, "entities": entities, "preview": preview}


def buttons(params):
    rows = params.get("reply_markup", {}).get("inline_keyboard", [])
    require(all(isinstance(row, list) for row in rows), 'field "inline_keyboard" must be an Array of Arrays')
    found = []
    for button in (button for row in rows for button in row):
        _check_fields("inline keyboard button", button, *BUTTON)
        data = button.get("callback_data") or button.get("url")
        require(button["text"] and data, "text buttons are unallowed in the inline keyboard")
        require(len(button.get("callback_data", "").encode()) <= 64, "BUTTON_DATA_INVALID")
        found.append((button["text"], data))
    return found


def check_webhook(params):
    url, secret = urlsplit(params["url"]), params.get("secret_token", "")
    require(url.scheme == "https" and url.hostname, "bad webhook: An HTTPS URL must be provided for webhook")
    ports = "bad webhook: Webhook can be set up only on ports 80, 88, 443 or 8443"
    require(url.port in (None, 80, 88, 443, 8443), ports)
    require(len(secret) <= 256, "secret token is too long")
    require(re.fullmatch(r"[A-Za-z0-9_-]*", secret), "secret token contains unallowed characters")


def check_commands(commands):
    require(isinstance(commands, list), "expected an Array of BotCommand")
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for each in commands:
        _check_fields("BotCommand", each, "command description", "")
        require(re.fullmatch(r"/?[a-z0-9_]{1,32}", each["command"]), "BOT_COMMAND_INVALID")
        require(1 <= len(each["description"].strip()) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
