import pytest

from tests.standins.openai_server import API_KEY, MODEL
from tests.support.browser import HOSTILE, expect
from tests.support.live_settings import asked_of, wait_for_version

pytestmark = pytest.mark.slow


def test_a_setting_changed_in_the_console_is_obeyed_by_another_replica(deploy, console, model):
    site = deploy()
    _, other = site.start_several(2)
    user, page = site.user(other), console(site, "settings")

    def edit(key):
        page.get_by_role("button", name=f"Change {key}", exact=True).click()
        return page.get_by_label(key, exact=True)

    box = edit("providers.main.model")
    box.fill("newer")
    box.press("Enter")
    row = page.locator('[data-key="providers.main.model"]')
    expect(row.locator(".badge")).to_have_text("Live")
    expect(row.get_by_role("button")).to_be_focused()
    expect(page.get_by_text("Version 1 on 2 of 2 replicas")).to_be_visible()
    assert asked_of(model, user) == "newer"

    box = edit("agent.max_tool_iterations")
    box.fill("0")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("greater than or equal to 1")
    box.press("Escape")

    page.get_by_role("link", name="History", exact=True).click()
    page.get_by_role("button", name="Revert").click()
    page.get_by_role("dialog").get_by_role("button", name="Revert").click()
    expect(page.get_by_text("Reverts 1")).to_be_visible()
    wait_for_version(other, 2)
    assert asked_of(model, user) == MODEL

    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("button", name="Add a provider").click()
    dialog = page.get_by_role("dialog")
    for label, text in {"Name": "spare", "Model": HOSTILE, "API key": API_KEY, "Address": model.url}.items():
        dialog.get_by_label(label, exact=True).fill(text)
    dialog.get_by_label("Use", exact=True).select_option("first")
    dialog.get_by_role("button", name="Add").click()
    expect(page.locator('[data-key="providers.spare.model"]')).to_contain_text(HOSTILE)
    expect(dialog).to_be_hidden()
    assert API_KEY not in page.content()
    wait_for_version(other, 3)
    assert asked_of(model, user) == HOSTILE

    page.get_by_role("searchbox").fill("routing rules")
    page.get_by_role("button", name="Change routing.rules").click()
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("Text matches").fill("^fix")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("/^fix/ → default")).to_be_visible()
