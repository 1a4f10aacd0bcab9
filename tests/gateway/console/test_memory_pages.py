"""The pages for notes, knowledge and the persona, in a real browser."""

import pytest

from agent_core.identity.principals import Scope
from tests.support.browser import HOSTILE, expect
from tests.support.memory import recall, store

pytestmark = pytest.mark.slow
WARNS_ON_CLOSING = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def search(page, label, words):
    page.get_by_label(label).fill(words)
    page.get_by_label(label).press("Enter")


def test_a_note_is_added_found_edited_and_deleted(shared, user, console):
    store(user, "The dinghy is crimson")
    page = console(shared, "memory")
    dialog, rows = page.get_by_role("dialog"), page.locator("tbody tr")
    expect(page.get_by_text("No notes yet")).to_be_visible()
    search(page, "Whose notes", user.name)
    expect(rows).to_contain_text(["The dinghy is crimson"])

    press(page, "Add a note")
    dialog.get_by_label("Note").fill(HOSTILE)
    press(dialog, "Save")
    expect(rows).to_contain_text([HOSTILE, "crimson"])
    search(page, "Search notes", "dinghy")
    expect(rows).to_have_count(1)

    press(rows, "Edit")
    dialog.get_by_label("Note").fill("x" * 8001)
    press(dialog, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("8000 bytes")
    dialog.get_by_label("Note").fill("The dinghy is teal")
    press(dialog, "Save")
    expect(rows).to_contain_text(["teal"])
    assert recall(user, "dinghy") == ["The dinghy is teal"]

    press(rows, "Delete")
    press(dialog, "Delete")
    expect(page.get_by_text("No note matches")).to_be_visible()


def test_a_document_is_uploaded_edited_found_replaced_and_deleted(shared, user, console):
    page = console(shared, f"knowledge?principal={user.name}")
    dialog, passages = page.get_by_role("dialog"), page.get_by_role("list", name="Passages").locator("li")
    press(page, "Add a document")
    content = f"# Café\n\n{HOSTILE}\n\n# Fees\n\nTwelve crowns".encode()
    dialog.get_by_label("File").set_input_files({"name": "a.md", "mimeType": "text/plain", "buffer": content})
    expect(dialog.get_by_label("Name")).to_have_value("a.md")
    dialog.get_by_label("Name").fill(HOSTILE)
    press(dialog, "Add")
    expect(passages).to_contain_text([f"Café{HOSTILE}", "Twelve crowns"])

    press(passages.last, "Edit the passage")
    dialog.get_by_role("textbox").fill("Twenty florins")
    press(dialog, "Save")
    expect(passages.last).to_have_text("Twenty florins")
    assert recall(user, "florins") == ["Twenty florins"]

    page.locator("a.back").click()
    search(page, "Search passages", "florins")
    expect(page.get_by_text("Twenty florins")).to_be_visible()
    page.get_by_role("link", name=HOSTILE).click()
    expect(passages).to_have_text(["Twenty florins"])

    press(page, "Replace")
    press(dialog, "Paste text")
    dialog.get_by_label("Text", exact=True).fill("Free of charge")
    press(dialog, "Replace")
    expect(passages).to_have_text(["Free of charge"])
    press(page, "Delete")
    press(dialog, "Delete")
    expect(page.get_by_text("No documents yet")).to_be_visible()


def test_an_edit_of_the_persona_survives_leaving_and_does_not_overwrite_anothers(shared, user, console):
    admin, whose = shared.user(shared.replicas[1], scopes=[Scope.ADMIN]), {"principal": user.name}

    def stored():
        documents = admin.request("GET", "/v1/admin/persona", params=whose).json()["documents"]
        return next(each for each in documents if each["name"] == "USER.md")

    page = console(shared, f"persona?document=USER.md&principal={user.name}")
    box = page.get_by_role("textbox", name="USER.md")
    box.fill("Mine")
    theirs = {"name": "USER.md", "text": HOSTILE, "version": stored()["version"]}
    admin.request("PUT", "/v1/admin/persona", json=whose | theirs).raise_for_status()

    page.get_by_role("link", name="Memory", exact=True).click()
    expect(page.get_by_text("No notes yet")).to_be_visible()
    assert page.evaluate(WARNS_ON_CLOSING)
    page.go_back()
    expect(box).to_have_value("Mine")
    press(page, "Save")
    expect(page.locator("pre")).to_have_text(HOSTILE)
    assert stored()["text"] == HOSTILE

    press(page, "Overwrite it with my text")
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    assert stored()["text"] == "Mine"
    assert not page.evaluate(WARNS_ON_CLOSING)
