"""The Cloud API's errors, and what it makes of a message's content."""

import re

from tests.standins.platform_server import Refusal

TITLES = {
    1: "An unknown error occurred",
    2: "Service temporarily unavailable",
    4: "Application request limit reached",
    100: "Invalid parameter",
    190: "Invalid OAuth access token - Cannot parse access token",
    80007: "Rate limit issues",
    130429: "Rate limit hit",
    131000: "Something went wrong",
    131009: "Parameter value is not valid",
    131016: "Service unavailable",
    131026: "Message undeliverable",
    131030: "Recipient phone number not in allowed list",
    131042: "Business eligibility payment issue",
    131047: "Re-engagement message",
    131048: "Spam rate limit hit",
    131056: "(Business Account, Consumer Account) pair rate limit hit",
    132000: "Number of parameters does not match the expected number of params",
    132001: "Template name does not exist in the translation",
    132005: "Translated text too long",
    132018: "There's an issue with the parameters in your template",
}
STATUSES = {0: 401, 190: 401, 1: 500, 131000: 500, 2: 503, 131016: 503}
TEMPLATES = {
    ("hello_world", "en_US"): "Hello World",
    ("agent_reply", "en_US"): "Your assistant wrote: {} Reply to go on.",
}
MARKS = {"*": "bold", "_": "italic", "~": "strikethrough"}
MARKUP = re.compile(
    r"```(?P<pre>(?s:.+?))```|`(?P<code>[^`\n]+)`"
    r"|(?<![^\W_])(?P<mark>[*_~])(?!\s|(?P=mark))(?P<inner>(?>`[^`\n]+`|.)+?)(?<!\s)(?P=mark)(?![^\W_])"
)


def error(code, details=None, *, bug=False, retry_after=0):
    """Meta names no time to wait; `retry_after` is how long a scripted throttle goes on refusing."""
    title = TITLES.get(code, "Unknown error")
    body = {"message": f"(#{code}) {title}", "type": "OAuthException", "code": code, "fbtrace_id": "AbCdEf"}
    body["error_data"] = {"messaging_product": "whatsapp", "details": details or title}
    reason = f"{code} {details or title}"
    return Refusal(STATUSES.get(code, 400), {"error": body}, reason, bug=bug, retry_after=retry_after)


def require(condition, details, code=100):
    if not condition:
        raise error(code, details, bug=True)


def check_fields(what, value, required, optional=""):
    require(isinstance(value, dict), f"Param {what} must be a JSON object")
    for name in required.split():
        require(name in value, f"The parameter {what}['{name}'] is required.")
    for name in value:
        require(name in f"{required} {optional}".split(), f'Unexpected key "{name}" on param "{what}".')


def content(kind, value, templates):
    """The fields of a `Shown` that come of a message's content."""
    if kind == "text":
        check_fields("text", value, "body", "preview_url")
        source = _string("text['body']", value["body"], 4096)
        look = {"preview": bool(value.get("preview_url"))}
    elif kind == "interactive":
        check_fields("interactive", value, "type body action")
        require(value["type"] == "button", "This stand-in knows reply buttons only.")
        check_fields("body", value["body"], "text")
        source = _string("body['text']", value["body"]["text"], 1024, 131009)
        look = {"buttons": _buttons(value["action"])}
    else:
        source = _template(value, templates)
        look = {"template": value["name"]}
    entities = []
    return look | {"text": _visible(source, entities), "source": source, "entities": entities}


def _string(what, value, longest, code=100):
    require(isinstance(value, str) and value.strip(), f"The parameter {what} is required.")
    require(len(value) <= longest, f"Param {what} must be at most {longest} characters long.", code)
    return value


def _buttons(action):
    check_fields("action", action, "buttons")
    count = "Invalid buttons count. Min allowed buttons: 1, Max allowed buttons: 3"
    require(1 <= len(action["buttons"]) <= 3, count, 131009)
    found = []
    for button in action["buttons"]:
        check_fields("button", button, "type reply")
        require(button["type"] == "reply", "Param button['type'] must be reply.")
        check_fields("reply", reply := button["reply"], "id title")
        found.append((_string("title", reply["title"], 20, 131009), _string("id", reply["id"], 256, 131009)))
    require(len({title for title, _ in found}) == len(found), "Duplicate button title", 131009)
    require(len({data for _, data in found}) == len(found), "Duplicate button id", 131009)
    return found


def _template(template, templates):
    check_fields("template", template, "name language", "components")
    check_fields("language", template["language"], "code", "policy")
    name, language = template["name"], template["language"]["code"]
    require(
        body := templates.get((name, language)), f"template ({name}) does not exist in {language}", 132001
    )
    values = []
    for component in template.get("components", []):
        check_fields("component", component, "type", "parameters")
        require(component["type"].lower() == "body", "The template has a body only.", 132018)
        for parameter in component.get("parameters", []):
            check_fields("parameter", parameter, "type text")
            values.append(_string("parameter['text']", parameter["text"], 32768))
    expected = body.count("{}")
    require(len(values) == expected, f"body: got {len(values)} params, expected {expected}", 132000)
    spacing = "Param text cannot have new-line/tab characters or more than 4 consecutive spaces"
    require(not any(re.search(r"[\n\t]| {5}", value) for value in values), spacing, 132018)
    require(len(text := body.format(*values)) <= 1024, "The body is over 1024 characters long.", 132005)
    return text


def _visible(source, entities):
    """Markup is the phone's affair: what it cannot read is shown as it is, and never refused."""

    def unmark(found):
        if found["mark"]:
            kind, text = MARKS[found["mark"]], _visible(found["inner"], entities)
        else:
            kind, text = found.lastgroup, found[found.lastgroup]
        entities.append({"type": kind, "text": text})
        return text

    return MARKUP.sub(unmark, source)
