"""What Slack refuses in a message, and what a reader sees of one that it takes."""

import re

from tests.standins.platform_server import Refusal

MAX_EDIT_BYTES = 4000
STYLES = {"*": "bold", "_": "italic", "~": "strike"}
TOKEN = re.compile(
    r"```(?P<pre>(?s:.+?))```|`(?P<code>[^`\n]+)`|<(?P<target>[^<>|]*)(?:\|(?P<label>[^<>]*))?>"
    r"|(?<![^\W_])(?P<marker>[*_~])(?P<styled>\S(?:.*?\S)??)(?P=marker)(?![^\W_])"
)


def error(name, *, bug=False, **more):
    """Slack's errors are HTTP 200."""
    return Refusal(200, {"ok": False, "error": name, **more}, name, bug=bug)


def rate_limited(secs, *, bug=False):
    return Refusal(429, {"ok": False, "error": "ratelimited"}, "ratelimited", bug=bug, retry_after=secs)


def require(condition, name):
    if not condition:
        raise error(name, bug=True)


def unescaped(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def read_mrkdwn(source, finds_names=False):
    """The text as it shows, and its entities. A reference pings even inside code."""
    entities = [{"type": "mention", "text": each} for each in re.findall(r"<[@!][^>]*>", source)]
    if finds_names:
        outside_code = re.sub(r"(?s)```.+?```|`[^`\n]+`", "", source)
        entities += [{"type": "mention", "text": each} for each in re.findall(r"(?<!\w)@\w+", outside_code)]

    def show(token):
        if token["marker"]:
            kind, text = STYLES[token["marker"]], TOKEN.sub(show, token["styled"])
        elif token["target"] is not None:
            kind, text = "link", TOKEN.sub(show, token["label"]) if token["label"] else token["target"]
        else:
            kind, text = token.lastgroup, token[token.lastgroup]
        entities.append({"type": kind, "text": unescaped(text), "url": unescaped(token["target"] or "")})
        return text

    return unescaped(TOKEN.sub(show, source)), entities


def content(params, *, edit=False):
    """The fields of a `Shown`."""
    source = params.get("text", "")
    require(source.strip(), "no_text")
    # A longer post would be split or cut, which is no better.
    require((len(source.encode()) if edit else len(source)) <= MAX_EDIT_BYTES, "msg_too_long")
    finds_names = params.get("link_names") or params.get("parse", "client" if edit else "none") != "none"
    text, entities = read_mrkdwn(source, finds_names)
    if "blocks" not in params:
        return {"text": text, "source": source, "entities": entities, "buttons": []}

    blocks = params["blocks"]
    require(0 < len(blocks) <= 50, "invalid_blocks")
    texts, buttons, entities = [], [], [each for each in entities if each["type"] == "mention"]
    for block in blocks:
        if block["type"] == "section":
            section = block["text"]
            require(section["type"] == "mrkdwn" and 0 < len(section["text"]) <= 3000, "invalid_blocks")
            text, found = read_mrkdwn(section["text"], not section.get("verbatim"))
            texts.append(text)
            entities += found
        else:
            require(block["type"] == "actions" and 0 < len(block["elements"]) <= 25, "invalid_blocks")
            buttons += _buttons(block["elements"])
    return {"text": "\n".join(texts), "source": source, "entities": entities, "buttons": buttons}


def _buttons(elements):
    require(len({each["action_id"] for each in elements}) == len(elements), "invalid_blocks")
    for each in elements:
        require((each["type"], each["text"]["type"]) == ("button", "plain_text"), "invalid_blocks")
        require(0 < len(each["text"]["text"]) <= 75 and 0 < len(each["value"]) <= 2000, "invalid_blocks")
    return [(each["text"]["text"], each["value"]) for each in elements]
