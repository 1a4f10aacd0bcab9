"""Slack's settings, manifest, signatures and notation, none of which needs a replica."""

import json
import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from slack_sdk.signature import SignatureVerifier
from typer.testing import CliRunner

from agent_core.config.faults import ConfigError
from gateway.channels.configured import configure_channels
from gateway.channels.markup.render import render
from gateway.channels.slack.channel import Slack
from gateway.channels.slack.files import is_slacks
from gateway.channels.slack.markup import MRKDWN, with_addresses_linked
from gateway.channels.slack.words import as_plain_text
from gateway.cli.main import app
from gateway.settings import read_settings
from tests.standins import slack_server
from tests.standins.slack_rules import read_mrkdwn

EVENTS = '[channels.slack]\nbot_token = "xoxb-1"\nsigning_secret = "s3cret"\n'
SOCKET = '[channels.slack]\nbot_token = "xoxb-1"\napp_token = "xapp-1"\n'
PUBLIC = '[gateway]\npublic_url = "https://bot.example/base/"\n'


@pytest.fixture
def home(tmp_path, monkeypatch):
    def home(toml):
        monkeypatch.setattr("os.environ", {"LANEWAY_HOME": str(tmp_path)})
        (tmp_path / "config.toml").write_text(toml)
        return tmp_path

    return home


@pytest.fixture
def read(home):
    return lambda toml: configure_channels(read_settings(at := home(toml), None), at)["slack"].settings


@pytest.fixture
def manifest(home):
    def manifest(toml, *arguments):
        home(toml)
        return CliRunner().invoke(app, ["channels", "manifest", *arguments])

    return manifest


def test_ids_are_taken_as_people_paste_them(read):
    people = ["U01AB", " @U01AB", "<@U01AB|ada>", "slack:U01AB", "https://acme.slack.com/team/U01AB"]
    channels = ["#C01AB", "<#C01AB|>", "slack:group:C01AB", "https://acme.slack.com/archives/C01AB"]
    channels.append("https://app.slack.com/client/T01/C01AB")
    taken = read(EVENTS + f"owners = {json.dumps(people)}\nallow_from = {json.dumps(channels)}")
    assert (set(taken.owners), set(taken.allow_from)) == ({"U01AB"}, {"C01AB"})


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        ('[channels.slack]\nbot_token = "xoxb-1"', "an app_token for Socket Mode, or a signing_secret"),
        (EVENTS.replace("xoxb", "xoxp"), "bot_token: It should start with xoxb-"),
        (EVENTS.replace("xoxb", "xoxe.xoxb"), "token rotation off"),
        (EVENTS.replace("s3cret", "xapp-1"), "That is a token"),
        (SOCKET.replace("xapp", "xoxb"), "app_token: It should start with xapp-"),
        (EVENTS + 'owners = ["@ursula"]', "Copy member ID"),
        (EVENTS + 'allow_from = ["#general"]', "not a Slack id"),
        (EVENTS + 'allow_from = ["D01AB"]', "is a conversation"),
        (EVENTS + 'owners = ["C01AB"]', "is a channel"),
        (EVENTS + EVENTS.replace("slack", "work") + 'kind = "slack"', "has the same app"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named_with_its_fix(read, toml, fault):
    with pytest.raises(ConfigError, match=re.escape(fault)):
        read(toml)


def test_only_socket_mode_needs_the_extra(read, monkeypatch):
    monkeypatch.setattr("gateway.channels.configured.find_spec", lambda module: None)
    assert read(EVENTS).signing_secret
    with pytest.raises(ConfigError, match=re.escape("pip install -e '.[slack]'")):
        read(SOCKET)


def test_the_manifest_needs_no_config_and_asks_for_just_what_the_calls_and_events_need(manifest):
    described = yaml.safe_load(manifest("", "slack").stdout)
    assert described == json.loads(manifest("", "slack", "--json").stdout)
    assert set(described["oauth_config"]["scopes"]["bot"]) == slack_server.SCOPES
    assert described["settings"]["event_subscriptions"] == {"bot_events": list(slack_server.EVENT_SCOPES)}
    assert described["settings"]["socket_mode_enabled"]
    home = described["features"]["app_home"]
    assert (home["messages_tab_enabled"], home["messages_tab_read_only_enabled"]) == (True, False)
    assert len(described["display_information"]["description"]) <= 140


@pytest.mark.parametrize(
    ("toml", "arguments", "url"),
    [
        (PUBLIC, "slack", "https://bot.example/base/slack"),
        (PUBLIC + '[channels.work]\nkind = "slack"', "slack", "https://bot.example/base/slack/work"),
        (PUBLIC + SOCKET, "slack --mode events", "https://bot.example/base/slack"),
        (PUBLIC + SOCKET, "slack", None),
        (PUBLIC + EVENTS, "slack --mode socket", None),
    ],
    ids=range(5),
)
def test_the_manifest_points_everything_at_the_channels_address(manifest, toml, arguments, url):
    described = json.loads(manifest(toml, *arguments.split(), "--name", "Ask Ada", "--json").stdout)
    options, [slash] = described["settings"], described["features"]["slash_commands"]
    urls = {options[part].get("request_url") for part in ("event_subscriptions", "interactivity")}
    assert (urls, slash.get("url"), options["socket_mode_enabled"]) == ({url}, url, url is None)
    assert slash["command"] == "/ask-ada"


@pytest.mark.parametrize(
    ("toml", "name", "fault"), [(EVENTS, "slack", "public_url"), ("", "x", "Only Slack")]
)
def test_a_manifest_that_could_not_work_is_refused(manifest, toml, name, fault):
    ended = manifest(toml, name, "--json")
    assert ended.exit_code == 1
    assert fault in json.loads(ended.stdout)["error"]


def test_signatures_are_judged_as_slack_sdk_judges_them(read, monkeypatch):
    channel, theirs, now = Slack(read(EVENTS), None, None), SignatureVerifier("s3cret"), 1_800_000_000
    monkeypatch.setattr("time.time", lambda: now)
    monkeypatch.setattr(theirs.clock, "now", lambda: now)
    verdicts = []
    for sent_at in [*(str(now + skew) for skew in (0, 300, -300, 301, -301)), "", "nan", "1.8e9", "9" * 99]:
        for body in (b"", '{"é": "😀"}\r\n'.encode()):
            good = theirs.generate_signature(timestamp=sent_at, body=body)
            another = SignatureVerifier("other").generate_signature(timestamp=sent_at, body=body)
            for signature in (good, good.upper(), good[3:], good[:-1], "v1" + good[2:], another, "é", ""):
                headers = {"x-slack-request-timestamp": sent_at, "x-slack-signature": signature}
                for received in (body, body + b" "):
                    verdicts.append(theirs.is_valid_request(received, headers))
                    assert channel.verify(headers, received) == verdicts[-1]
    assert sum(verdicts) == 6


@pytest.mark.parametrize(
    ("address", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.png", True),
        ("https://proxy.example:8443/files/a.png", True),
        ("https://proxy.example/files/a.png", False),
        ("https://acme.enterprise.slack.com/files-pri/T1-F1/a.png", True),
        ("https://notslack.com/a.png", False),
        ("https://a.slack-edge.com/a.png", False),
        ("http://files.slack.com/a.png", False),
        ("https://files.slack.com.example/a.png", False),
        ("https://files.slack.com@other.example/a.png", False),
        ("https://[/a.png", False),
        ("", False),
    ],
)
def test_which_addresses_may_get_the_token(address, trusted):
    assert is_slacks(address, "https://proxy.example:8443/api/") == trusted


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("<@UBOT>: is 1 &lt; 2 &amp;&amp; &amp;lt; &copy;?", "is 1 < 2 && &lt; &copy;?"),
        ("ask <@U2|ada> or <@UBOT> in <#C1|general> <#C2>", "ask @U2 or @bot in #general #C2"),
        ("<!here|here> <!subteam^S1|@ops> <!date^1^{date}|May 1>", "@here @ops May 1"),
        ("<http://a.b|a.b> <mailto:a@b.c|a@b.c> <https://a.b/?c&amp;d>", "a.b a@b.c https://a.b/?c&d"),
        ("see <https://a.b|the page>, &lt;@UBOT&gt;", "see the page (https://a.b), <@UBOT>"),
        ("<@UBOT>", "@bot"),
    ],
)
def test_slacks_notation_becomes_plain_text(written, plain):
    assert as_plain_text(written, "UBOT") == plain


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("# Hi\n**a** *b* ~~c~~ `a<b>&@here`", "*Hi*\n\n*a* _b_ ~c~ `a&lt;b&gt;&amp;@here`"),
        ("[a > **b**](https://a.b/@here?c&d=e|f)", "<https://a.b/@here?c&amp;d=e%7Cf|a &gt; *b*>"),
        ("> one\n> two\n\n\\> three", "> one\n> two\n\n\u2060&gt; three"),
        ("```py\nif a > b: *c, _d_ = e\n```", "```if a &gt; b: *c, _d_ = e```"),
        ("@here, a@here.org, https://a.b/@here", "@\u2060here, a@here.org, https://a.b/@here"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, mrkdwn):
    assert [chunk.text for chunk in render(markdown, MRKDWN)] == [mrkdwn]


@pytest.mark.parametrize(
    "linked",
    [
        "See <https://a.b/c?d&amp;e>. (<https://a.b/f_(g)>), *<http://a.b>* &lt;<https://a.b/字>&gt;",
        "`https://a.b` ```\nhttps://a.b``` <https://a.b|https://c.d> <https://a.b>。次",
    ],
)
def test_an_edit_links_its_bare_addresses_itself(linked):
    assert with_addresses_linked(re.sub(r"<([^|>]*)>", r"\1", linked)) == linked


FRAGMENTS = [
    *"<>!@|&*_`[] \n字\x05\x06\x07\x1c",
    *["<!channel>", "<@U1>", "&lt;!here&gt;", "&#60;", "&#5;", "```", "\n> ", "](https://a.b/>|<!here>)"],
    *["](!channel)", "](<@U1>)", "[<!everyone>](https://a.b)", "](mailto:a@b.c)", "\n\n|a|b|\n|-|-|\n|"],
]


@settings(
    max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=40).map("".join), st.booleans())
def test_whatever_the_text_it_fits_in_bytes_and_its_only_references_are_links(text, literal):
    for chunk in render(text, MRKDWN, limit=200, literal=literal):
        for message in (chunk.text, chunk.plain):
            assert len(message.encode()) <= 200
            assert not re.search(r"<(?!(https|mailto):[^<>|]+\|[^<>]*>)|[\0-\x08\x0b-\x1f]", message)
            assert "mention" not in {each["type"] for each in read_mrkdwn(message)[1]}
