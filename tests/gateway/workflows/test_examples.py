"""The files in examples/workflows, set up as the manual says, with one provider and the default autonomy."""

import shutil
import tomllib

import pytest

from tests.gateway.workflows.support import runs_of, send_event
from tests.standins import telegram_updates
from tests.standins.github_server import REPOSITORY, TOKEN, GitHubServer
from tests.standins.openai_server import OpenAIServer, say
from tests.standins.telegram_server import TelegramServer
from tests.standins.web_site import WebSite, reply
from tests.support.deployment import ROOT
from tests.support.platforms import Phone, Telegram, wait_until_idle
from tests.support.waiting import until

pytestmark = pytest.mark.slow
EXAMPLES = ROOT / "examples/workflows"
CONFIG = tomllib.loads((EXAMPLES / "triage.toml").read_text())
OWNER = 1001
NEWS = "The harbour ferry runs again from Monday, after three weeks of repairs to its landing stage."


def dotted(table, prefix=""):
    for key, value in table.items():
        yield from dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


class Reader(OpenAIServer):
    """Answers by what a prompt holds, since a test does not know the whole of it."""

    def next_step(self, body):
        self.asked.append(prompt := body["messages"][-1]["content"])
        return say(next(answer for words, answer in self.answers.items() if words in prompt))


@pytest.fixture(scope="module")
def examples(open_site):
    with (
        TelegramServer(chat_per_sec=100) as bot,
        GitHubServer() as github,
        WebSite() as web,
        Reader() as model,
    ):
        telegram = Telegram(bot)
        settings = dict(dotted(CONFIG)) | telegram.settings(owners=[OWNER])
        settings |= {"providers.main.base_url": model.url, "egress.allow_private": [web.host]}
        with open_site(settings | {"autonomy.level": "supervised"}) as site:
            shutil.copy(EXAMPLES / "github_issues.py", site.home / "plugins")
            replica = site.start(GITHUB_TOKEN=TOKEN, GITHUB_API_URL=github.url)
            for name in ("digest", "triage"):
                site.cli("workflows", "add", str(EXAMPLES / f"{name}.yaml"))
            chat = bot.private(telegram_updates.user(id=OWNER))
            site.phone = Phone(telegram, replica, chat, chat.id, f"telegram:{OWNER}")
            site.github, site.web, site.model = github, web, model
            yield site
        assert bot.refusals == model.refusals == []


def message_with(site, words):
    return until(lambda: next((each for each in site.phone.shown() if words in each.text), None))


def deliver(site, payload, event="issues"):
    secret = CONFIG["hooks"]["triage"]["secret"]
    return send_event(site.replicas[0], "triage", payload, secret, **{"X-GitHub-Event": event})["status"]


def open_issue(site, title, body, branch):
    """Returns the event, the issue as GitHub has it, and how the chat's report on it begins."""
    site.model.answers = {"friendly answer": f"Try --help. ({title})", title: f"In short.\nBRANCH: {branch}"}
    event = site.github.open_issue(title, body)
    number = event["issue"]["number"]
    assert deliver(site, event) == "accepted"
    return event, site.github.issues[number], f"{REPOSITORY}#{number}: In short."


def test_a_schedule_sends_the_digest_of_a_page_to_telegram(examples):
    url = examples.web.serve(
        reply(f"<html><body><article><h1>News</h1><p>{NEWS}</p></article></body></html>")
    )
    examples.model.answers = {NEWS: "- The ferry is **back**."}
    work = ["--workflow", "digest", "--input", f"url={url}", "--to", f"telegram:{OWNER}"]
    examples.cli("cron", "add", "in 1 second", *work)
    assert message_with(examples, "Digest of").text == f"Digest of {url}\n\n• The ferry is back."
    assert "at most 5 points" in examples.model.asked[-1]
    [run] = runs_of(examples.user(examples.replicas[0], name="owner"))
    assert (run["trigger"], run["status"], len(examples.web.requests(url))) == ("schedule", "done", 1)


def test_triage_labels_a_bug_once_and_asks_nobody(examples):
    event, issue, report = open_issue(examples, "It crashes", None, "bug")
    assert message_with(examples, report).text == f"{report} Labelled as a bug."
    assert deliver(examples, event) == "duplicate"
    assert deliver(examples, event | {"action": "closed"}) == deliver(examples, {}, "ping") == "skipped"
    wait_until_idle(examples)
    assert (issue["labels"], issue["comments"]) == (["bug"], [])
    assert sum(f"/{event['issue']['number']}/" in seen.path for seen in examples.github.seen) == 1


def test_triage_leaves_alone_what_is_neither(examples):
    _, issue, report = open_issue(examples, "Thank you", "Nice work. " * 5900, "neither")
    assert message_with(examples, report).text == f"{report} Left as it is."
    assert issue["labels"] == issue["comments"] == []


@pytest.mark.parametrize(
    ("button", "ending"), [("Approve", "Answered: https://github.com/"), ("Deny", "was not approved.")]
)
def test_triage_answers_a_question_only_if_an_owner_approves(examples, button, ending):
    title = f"How do I {button.lower()} it?"
    _, issue, report = open_issue(examples, title, "I have looked everywhere.", "question")
    question = message_with(examples, f"Post this answer to “{title}”?")
    assert ("Try --help." in question.text, issue["comments"]) == (True, [])
    examples.phone.deliver(examples.phone.makes.press(question, button))
    assert ending in message_with(examples, report).text
    assert issue["comments"] == [f"Try --help. ({title})"] * (button == "Approve")


def test_triage_tells_the_chat_when_github_refuses(examples):
    _, issue, _ = open_issue(examples, "Why is it locked?", "", "question")
    issue["locked"] = True
    examples.phone.deliver(examples.phone.makes.press(message_with(examples, "Why is it locked?"), "Approve"))
    assert "GitHub answered 403" in message_with(examples, "The workflow triage failed").text
    assert examples.github.refusals == ["Unable to create comment because issue is locked."]
