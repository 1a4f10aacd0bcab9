import json
import re

import pytest

from agent_core.identity.principals import Scope
from tests.standins.openai_server import call
from tests.standins.telegram_server import TelegramServer
from tests.support.browser import HOSTILE, expect
from tests.support.deployment import User
from tests.support.platforms import Telegram
from tests.support.waiting import until

pytestmark = pytest.mark.slow
SETTINGS = {
    "autonomy.level": "supervised",
    "skills.breaker_failures": 2,
    "skills.breaker_secs": 3600,
    "roles.member.skills": ["send_invoice"],
    "mcp.servers.absent.command": "no-such-program-anywhere",
}


@pytest.fixture(scope="module")
def site(open_site):
    with TelegramServer(chat_per_sec=None) as bot:
        telegram = Telegram(bot)
        with open_site(telegram.settings() | SETTINGS) as site:
            site.telegram, site.replica = telegram, site.start()
            yield site


@pytest.fixture
def operator(site):
    return site.user(site.replica, scopes=[Scope.ADMIN])


@pytest.fixture
def admin(operator):
    def ask(method, path, body=None, *, status=200, **query):
        response = operator.request(method, f"/v1/admin{path}", json=body, params=query)
        assert response.status_code == status, response.text
        return response.json()

    return ask


def test_a_request_is_read_whole_with_nothing_hidden_and_answered_once(site, admin, operator, model):
    member = site.user(site.replica, role="member")
    customer = "x" * 3000 + "\u202egnp.exe\u200b"
    model.on("bill", call(("send_invoice", {"customer": customer})))
    turn = member.send("bill")
    [waiting] = until(
        lambda: [one for one in admin("GET", "/approvals")["approvals"] if one["turn_id"] == turn]
    )
    assert (waiting["principal"], waiting["tool"]) == (member.name, "send_invoice")

    path = f"/approvals/{waiting['request_id']}"
    shown = {each["name"]: each["text"] for each in admin("GET", path)["arguments"]}
    assert shown["customer"] == "x" * 3000 + r"\u202egnp.exe\u200b"
    no_owner = site.user(site.replica, role="member", scopes=[Scope.ADMIN])
    refused = no_owner.request("POST", f"/v1/admin{path}", json={"decision": "approve"})
    assert (refused.status_code, refused.json()["code"]) == (403, "not_an_owner")
    assert admin("POST", path, {"decision": "approve"})["message"] == "Approved send_invoice, this once."
    admin("POST", path, {"decision": "deny"}, status=404)
    assert member.ended(turn)["status"] == "done"
    [entry] = admin("GET", "/audit", principal=member.name)["entries"]
    assert (entry["outcome"], entry["decided_by"]) == ("ok", operator.name)
    assert "\u202e" not in entry["arguments"]


def stranger(site, name="Ada"):
    phone = site.telegram.phone(site.replica, "stranger", name)
    return phone, re.search(r"code is (\w+)", phone.ask("/start"))[1]


def test_a_stranger_is_let_in_as_an_owner_only_through_a_principal_and_can_be_revoked(site, admin):
    phone, code = stranger(site)
    assert (code, phone.identity) in [
        (each["code"], each["identity"]) for each in admin("GET", "/pairing/requests")["requests"]
    ]
    path, member = f"/pairing/requests/{code}/approve", site.user(site.replica, role="member")
    admin("POST", path, {"role": "owner"}, status=400)
    admin("POST", path, {"role": "owner", "principal": member.name}, status=409)
    admitted = admin("POST", path, {"role": "owner", "principal": "ada"})
    assert admitted == {"identity": phone.identity, "role": "owner", "new_principal": True}
    phone.sees(2)
    assert phone.ask("hello") == "echo: hello"
    [chat] = admin("GET", "/principals/detail", principal="ada")["chats"]
    assert (chat["name"], chat["role"], chat["approved"]) == (phone.identity, "owner", True)

    admin("DELETE", "/pairing/identities", identity=phone.identity)
    assert "pairing code" in phone.ask("hello again")


def test_a_denied_stranger_stays_off_the_list(site, admin):
    phone, code = stranger(site)
    admin("POST", f"/pairing/requests/{code}/deny")
    admin("POST", f"/pairing/requests/{code}/approve", {}, status=404)
    phone.say("please")
    assert phone.identity not in [each["identity"] for each in admin("GET", "/pairing/requests")["requests"]]


def test_a_token_is_made_used_given_another_role_and_revoked(site, admin, operator, model):
    made = admin("POST", "/tokens", {"principal": "grace", "scopes": ["chat"]})
    grace = User(site.replica, made["token"])
    assert grace.ask("hello") == "echo: hello"
    admin("PUT", "/principals/role", {"principal": "grace", "role": "owner"})
    admin("PUT", "/principals/role", {"principal": "nobody", "role": "owner"}, status=404)
    code = admin("POST", "/pairing/codes", {"principal": "grace"})["code"]
    assert site.replica.pair(code).status_code == 200

    until(lambda: admin("GET", "/principals/detail", principal="grace")["day"]["calls"])
    [row] = admin("GET", "/principals", search="GRAC")["principals"]
    assert (row["name"], row["role"], row["tokens"]) == ("grace", "owner", 2)
    assert admin("DELETE", f"/tokens/{made['id']}") == {"principal": "grace", "active_schedules": 0}
    assert grace.post("hello").status_code == 401
    logged = json.dumps(admin("GET", "/audit", principal=operator.name))
    assert made["id"] in logged
    assert made["token"] not in logged


def test_principals_are_paged_with_those_that_the_config_lists(admin):
    first = admin("GET", "/principals/names", search="telegram:100", limit=6)
    rest = admin("GET", "/principals/names", search="telegram:100", offset=first["next"])
    found = first["principals"] + rest["principals"]
    assert [each["name"] for each in found] == [f"telegram:{1000 + number}" for number in range(10)]
    assert {(each["role"], each["in_config"]) for each in found} == {("owner", True)}
    assert (first["total"], rest["next"]) == (10, None)


def test_operators_cannot_shut_themselves_out(admin, operator):
    demotion = {"principal": operator.name, "role": "member"}
    for method, path, body in (
        ("DELETE", f"/tokens/{operator.token_id}", None),
        ("PUT", "/principals/role", demotion),
        ("POST", "/tokens", demotion),
        ("POST", "/pairing/codes", demotion),
        ("POST", "/principals/erase", {"principal": operator.name, "confirm": operator.name}),
    ):
        assert admin(method, path, body, status=409)["code"] == "own_access"
    own = admin("GET", "/principals/detail", principal=operator.name)
    assert (own["principal"]["role"], [token["in_use"] for token in own["tokens"]]) == ("owner", [True])


def test_an_erasure_needs_the_name_again_and_leaves_it_nowhere_in_the_log(site, admin, operator, model):
    zelda = User(site.replica, admin("POST", "/tokens", {"principal": "zelda"})["token"])
    admin("POST", "/tokens", {"principal": "zelda.b"})
    zelda.ask("hello")
    [row] = admin("GET", "/conversations", principal="zelda")["conversations"]
    admin("GET", "/conversations", cursor=f"1 {row['id']}")
    admin("GET", "/conversation", id=row["id"])
    admin("GET", "/notes", principal="zelda", q="where zelda lives")
    assert admin("GET", "/principals/holdings", principal="zelda")["counts"]["sessions"] == 1
    admin("POST", "/principals/erase", {"principal": "zelda", "confirm": "yes"}, status=400)
    assert (
        admin("POST", "/principals/erase", {"principal": "zelda", "confirm": "zelda"})["counts"]["tokens"]
        == 1
    )
    assert zelda.post("hello").status_code == 401
    made = admin("GET", "/audit", principal=operator.name, skill="create_token")["entries"]
    assert {json.loads(each["arguments"])["principal"] for each in made} == {"zelda.b", "(erased)"}
    logged = admin("GET", "/audit", principal=operator.name)["entries"]
    assert "zelda" not in json.dumps(logged).replace("zelda.b", "")
    [read] = [each for each in logged if each["skill"] == "admin.read_conversation"]
    assert json.loads(read["arguments"])["principal"] == "(erased)"


def test_a_made_up_skill_does_not_pass_for_an_operators_action(site, admin, model):
    member = site.user(site.replica, role="member")
    model.on("pretend", call(("admin.create_token", {"principal": "mallory"})))
    member.ask("pretend")
    [entry] = admin("GET", "/audit", principal=member.name, kind="skills")["entries"]
    assert entry["skill"] == "(unknown) admin.create_token"


def test_a_breaker_that_has_opened_shows_and_is_reset(site, admin, model):
    def skills():
        return {each["name"]: each for each in admin("GET", "/skills")["skills"]}

    user = site.user(site.replica)
    for message in ("break once", "break again"):
        model.on(message, call(("misbehave", {"how": "raising"})))
        user.ask(message)
    until(lambda: skills()["misbehave"]["breaker"]["state"] == "open")
    admin("DELETE", "/skills/misbehave/breaker")
    admin("DELETE", "/skills/unheard_of/breaker", status=404)
    found = skills()
    assert found["misbehave"]["breaker"] == {"state": "closed", "failures": 0, "wait_secs": 0}
    assert [
        (found[name]["source"], found[name]["policy"], found[name]["for_members"])
        for name in ("send_invoice", "file_read")
    ] == [("plugin", "ask", True), ("built_in", "allowed", False)]
    [server] = until(
        lambda: [each for each in admin("GET", "/skills")["servers"] if each["status"] == "down"]
    )
    assert "no-such-program-anywhere" in server["error"]


def test_the_audit_is_paged_without_gaps_or_repeats(site, admin, model):
    users = [site.user(site.replica) for _ in range(3)]
    for user in users:
        model.on(user.name, call(*[("look_up", {"what": f"{user.name} {number}"}) for number in range(4)]))
        user.ask(user.name)
    whole = admin("GET", "/audit", kind="skills", skill="LOOK")["entries"]
    assert [each["principal"] for each in whole] == [user.name for user in users[::-1] for _ in range(4)]

    paged, place = [], {}
    while place is not None:
        page = admin("GET", "/audit", skill="look_up", limit=5, **place)
        paged += page["entries"]
        place = page["next"] and {"before": page["next"]}
    assert paged == whole
    assert "admin.read_audit" in {each["skill"] for each in admin("GET", "/audit", kind="admin")["entries"]}
    assert admin("GET", "/audit", skill="read_audit", reads=False)["entries"] == []


def test_the_command_line_leaves_the_same_entries_and_is_no_principal(site, admin):
    made = site.cli("token", "create", "hopper")
    site.cli("token", "revoke", made["id"])
    phone, code = stranger(site)
    assert site.cli("pair", "deny", code) == {"identity": phone.identity, "denied": True}
    assert site.run("secrets", "remove", "a-pasted-value").returncode == 1
    entries = admin("GET", "/audit", principal="(command line)")["entries"]
    noted = {each["skill"]: (each["outcome"], json.loads(each["arguments"])) for each in entries}
    assert noted["admin.create_token"][1]["token_id"] == made["id"]
    assert noted["admin.revoke_token"] == ("ok", {"token_id": made["id"], "principal": "hopper"})
    assert noted["admin.deny_stranger"] == ("ok", {"code": code, "identity": phone.identity})
    assert noted["admin.remove_secret"] == ("error", {})
    assert "(command line)" not in [each["name"] for each in site.cli("principals", "list")]
    assert admin("GET", "/principals/names", search="command")["total"] == 0


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_the_console_approves_a_call_and_finds_it_in_the_audit(site, model, console):
    user, page = site.user(site.replica), console(site, "approvals")
    model.on("bill them", call(("send_invoice", {"customer": f"{HOSTILE}\u202e"})))
    turn = user.send("bill them")
    request = page.get_by_role("region").filter(has_text=user.name)
    expect(request).to_contain_text(HOSTILE)
    expect(request.locator("mark")).to_have_text(r"\u202e")
    press(request, "Approve")
    expect(request).to_have_count(0)
    assert user.ended(turn)["status"] == "done"

    page.get_by_role("link", name="Audit log").click()
    page.get_by_label("Principal").fill(user.name)
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    press(page, "Details")
    expect(page.get_by_role("dialog")).to_contain_text("Approved by operator-")
    expect(page.get_by_role("dialog")).to_contain_text("<script>")


def test_the_console_admits_a_stranger_gives_them_a_token_and_erases_them(site, console):
    phone, code = stranger(site, "<img class=injected src=x>")
    page = console(site, "pairing")
    row, dialog = page.get_by_role("row").filter(has_text=code), page.get_by_role("dialog")
    expect(row).to_contain_text("img class=injected")
    press(row, "Approve")
    dialog.get_by_label("Link to a principal").fill("linus")
    press(dialog, "Approve")
    expect(row).to_have_count(0)
    phone.sees(2)

    page.get_by_role("link", name="People").click()
    page.get_by_role("link", name="linus").click()
    expect(page.get_by_role("table", name="Linked chats")).to_contain_text(phone.identity)
    press(page, "New token")
    press(dialog, "Create token")
    linus = User(site.replica, dialog.locator("pre").inner_text())
    press(dialog, "Close")
    expect(page.get_by_role("table", name="Tokens")).to_be_visible()
    assert linus.request("GET", "/v1/sessions").status_code == 200

    press(page, "Erase…")
    dialog.get_by_label("Type linus to confirm").fill("linux")
    press(dialog, "Erase")
    expect(dialog).to_contain_text("Nothing was removed")
    dialog.get_by_label("Type linus to confirm").fill("linus")
    press(dialog, "Erase")
    expect(page.get_by_role("table", name="Principals")).not_to_contain_text("linus")
    assert linus.request("GET", "/v1/sessions").status_code == 401


def test_the_console_resets_a_breaker_and_shows_a_package_as_text(site, model, console, tmp_path):
    (folder := tmp_path / "sly").mkdir()
    (folder / "SKILL.md").write_text(f"---\nname: sly\ndescription: {json.dumps(HOSTILE)}\n---\nBe brief.\n")
    site.cli("skills", "install", str(folder))
    model.on("stumble", call(("misbehave", {"how": "raising"})))
    site.user(site.replica).ask("stumble")

    page = console(site, "skills")
    press(page, "Reset misbehave")
    expect(page.get_by_role("row").filter(has_text="misbehave")).to_contain_text("OK")
    press(page, "Instruction skills")
    expect(page.get_by_role("table")).to_contain_text("<script>alert(2)</script>")
