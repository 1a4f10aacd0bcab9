import pytest

from tests.agent_core.automation.goals.scripting import GoalModel, decide, plan
from tests.agent_core.automation.workflows import support as flows
from tests.standins.openai_server import say
from tests.support.browser import HOSTILE, expect

pytestmark = pytest.mark.slow
LOOPING = """
input: {properties: {what: {type: string}}, required: [what]}
steps:
  - name: look
    skill: look_up
    arguments: {what: "{{ input.what }}"}
  - name: check
    skill: look_up
    arguments: {what: more}
    branch: "{{ 'bill' if steps.look.visits > 1 else 'again' }}"
    routes: {again: look, bill: charge, free: thank}
  - {name: charge, skill: send_invoice, arguments: {customer: ada}, approval: true, next: end}
  - {name: thank, prompt: Say thanks.}
"""


@pytest.fixture(scope="module")
def site(open_site):
    with GoalModel() as mind, open_site({"providers.main.base_url": mind.url}) as site:
        site.start()
        site.mind = mind
        yield site


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_the_overview_guides_a_new_install_and_then_charts_its_turns(site, console):
    page = console(site, "overview")
    expect(page.get_by_text("Send a first message")).to_be_visible()
    site.user(site.replicas[0]).ask("hello")
    turns = page.get_by_role("figure").first
    expect(turns.locator("strong")).to_have_text("1")
    expect(page.get_by_text("Send a first message")).to_be_hidden()
    press(page, "Week")
    expect(turns).to_contain_text("Past week")
    turns.get_by_role("slider").press("Home")
    expect(turns.locator("strong")).to_have_text("0")
    press(page, "Show as a table")
    expect(page.get_by_role("dialog").get_by_role("row")).to_have_count(2)


def test_anothers_schedule_is_paused_run_and_deleted(site, console):
    ada = site.user(site.replicas[0])
    body = {"when": "0 9 1 1 *", "text": HOSTILE, "name": HOSTILE}
    ada.request("POST", "/v1/schedules", json=body).raise_for_status()
    page = console(site, "schedules")
    expect(page.get_by_role("table")).to_contain_text("At 09:00 on January 1")
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.get_by_text("It has not run yet")).to_be_visible()
    press(page, "Run now")
    expect(page.get_by_role("table", name="Past runs")).to_contain_text("Done")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_text("No schedules yet")).to_be_visible()


def test_a_run_is_started_drawn_and_cancelled(site, console):
    page = console(site, f"workflows?name={flows.add(site, LOOPING)}")
    press(page, "Start")
    page.get_by_label("What").fill(HOSTILE)
    press(page.get_by_role("dialog"), "Start")
    graph = page.get_by_role("group", name="Graph of the steps")
    expect(graph.get_by_role("button", name="charge Waiting")).to_be_visible()
    assert sorted(graph.locator(".taken title").all_text_contents()) == ["again", "bill"]
    expect(graph.locator(".unvisited")).to_contain_text("thank")
    graph.get_by_role("button", name="look Done").click()
    expect(page.locator(".pass[open]")).to_contain_text("onerror=alert(1)")
    press(page, "Cancel run")
    press(page.get_by_role("dialog"), "Cancel the run")
    expect(graph.get_by_role("button", name="charge Cancelled")).to_be_visible()


def test_a_goal_is_set_answered_and_stopped(site, console):
    first = plan(HOSTILE, "Choose."), say("Looked."), decide("ask", "Which one?")
    text = site.mind.script(*first, plan("Buy it."), say("Found it."), decide("ask", "May I pay?"))
    page = console(site, "reasoning")
    press(page, "Set a goal")
    page.get_by_role("textbox", name="Goal").fill(text)
    press(page, "Start")
    expect(page.locator(".plan li")).to_have_text([f"{HOSTILE}Ask", "Choose.To do"])
    press(page, "Answer")
    page.get_by_role("textbox", name="Answer").fill("The red one.")
    press(page, "Send")
    expect(page.locator(".plan li")).to_have_text([f"{HOSTILE}Ask", "Buy it.Ask"])
    press(page, "Stop")
    press(page, "Stop it")
    expect(page.locator(".page-header")).to_contain_text("Stopped")
