import pytest

from tests.gateway.oauth.flow import CALLBACK, PUBLIC_URL, Flow, attribute, query_of, refusal
from tests.standins.web_site import redirect, reply


def test_the_page_names_the_client_as_text_and_cannot_be_framed(public):
    flow = Flow(public, name="<script>x</script>\u202e\nevil" + "g" * 200)
    page = flow.page(state='"><script>')
    assert "&lt;script&gt;x&lt;/script&gt; evilggg" in page.text
    assert "<strong>client.example</strong>" in page.text
    assert not any(part in page.text for part in ("<script", "\u202e", "g" * 100))
    assert {"default-src 'none'", "frame-ancestors 'none'"} < {
        *page.headers["Content-Security-Policy"].split("; ")
    }
    assert page.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("registered", "asked"),
    [
        (f"{CALLBACK}?tenant=a", f"{CALLBACK}?tenant=a"),
        ("http://localhost/callback", "http://localhost:53076/callback"),
        ("http://[::1]:1/", "http://[::1]:2/"),
        *[(uri, uri) for uri in ("cursor://a.b/oauth", "myeditor://done", "com.example.app:/done")],
    ],
)
def test_the_code_goes_to_the_redirect_uri_with_state_and_issuer(public, registered, asked):
    flow = Flow(public, redirect_uri=registered)
    answered = flow.answer(flow.pairing_code(), redirect_uri=asked)
    location = answered.headers["Location"]
    assert (answered.status_code, location[: len(asked)]) == (303, asked)
    code = query_of(location)["code"]
    assert query_of(location) == query_of(asked) | {
        "code": code,
        "state": "a state & more",
        "iss": PUBLIC_URL,
    }
    assert flow.trade(code, redirect_uri=asked).status_code == 200


def test_an_unknown_client_or_redirect_uri_leads_nowhere(public, flow):
    local = Flow(public, redirect_uri="http://127.0.0.1/callback")
    near = [f"{CALLBACK}/", f"{CALLBACK}?x=1", f"{CALLBACK}/../x", "https://client.example:8443/callback"]
    # An id is not signed, so it may hold what registration would refuse: here, javascript://a/
    forged = "lwc_eyJyZWRpcmVjdF91cmlzIjpbImphdmFzY3JpcHQ6Ly9hLyJdfQ"
    replies = [
        *(flow.page(redirect_uri=uri) for uri in near),
        *(flow.answer("", "deny", redirect_uri=uri) for uri in near),
        *(local.page(redirect_uri=uri) for uri in ("http://127.0.0.1:9/other", "http://localhost/callback")),
        *(flow.page(client_id=name) for name in (None, "nobody", "lwc_é", "lwc_e30", "lwc_" + "A" * 2000)),
        flow.answer("", "deny", client_id=forged, redirect_uri=None),
        flow.page(state="x" * 2001),
        flow.page(state=["one", "two"]),
        flow.request("GET", "/oauth/authorize?client_id=%ff"),
    ]
    for page in replies:
        assert (page.status_code, attribute(page, "href"), attribute(page, "action")) == (400, None, None)
        assert "Location" not in page.headers


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": "http://[]@"}, "invalid_target"),
        ({"resource": "https://[/mcp"}, "invalid_target"),
    ],
)
def test_a_bad_request_spends_no_code_and_goes_back_only_by_a_link(flow, changes, error):
    code = flow.pairing_code()
    for page in (flow.page(**changes), flow.answer(code, **changes)):
        assert (page.status_code, page.headers.get("Location")) == (400, None)
        told = query_of(attribute(page, "href"))
        assert (told["error"], told["state"], told["iss"]) == (error, "a state & more", PUBLIC_URL)
    assert flow.answer(code, resource="HTTPS://Bot.example:443/mcp/").status_code == 303


def test_a_code_survives_mistakes_and_a_double_click_and_then_works_no_more(public, flow):
    code = flow.pairing_code()
    denied = query_of(flow.answer(code, "deny").headers["Location"])
    assert denied == {"error": "access_denied", "state": "a state & more", "iss": PUBLIC_URL}
    assert flow.answer(code, headers={"Origin": "https://client.example"}).status_code == 403
    wrong = flow.answer(code[:-1])
    assert (wrong.status_code, query_of(attribute(wrong, "action"))) == (403, flow.query())

    first, second = (flow.answer(f" {code}\n", headers={"Origin": PUBLIC_URL}) for _ in range(2))
    assert first.headers["Location"] == second.headers["Location"]
    assert Flow(public).answer(code).status_code == 403
    assert flow.trade(query_of(first.headers["Location"])["code"]).status_code == 200
    assert flow.answer(code).status_code == 403


def test_each_kind_of_code_serves_only_its_purpose(public, flow):
    for_oauth = public.cli("pair", "--for", "oauth", "--principal", flow.principal)["code"]
    for_device = public.cli("pair", "--for", "device")["code"]
    assert public.replicas[0].pair(for_oauth).status_code == flow.answer(for_device).status_code == 403
    assert public.replicas[0].pair(for_device).status_code == 200

    location = flow.answer(for_oauth, scope="mcp admin chat").headers["Location"]
    assert flow.trade(query_of(location)["code"]).json()["scope"] == "mcp"
    [row] = flow.listed()
    assert (row["role"], row["scopes"], row["client"]) == ("member", ["mcp"], "Test client (client.example)")
    assert "only the scope mcp" in public.run("pair", "--for", "oauth", "--scope", "admin").stderr


def publish(site, **changes):
    url = site.serve(None)
    document = {"client_id": url, "client_name": "Published", "redirect_uris": [CALLBACK]} | changes
    return site.serve(reply(document), url.removeprefix(site.url))


def test_a_client_may_describe_itself_in_a_document(public, flow):
    flow.client_id = publish(
        public.publisher,
        token_endpoint_auth_method="private_key_jwt",
        token_endpoint_auth_methods_supported=["none", "private_key_jwt"],
    )
    page = flow.page(redirect_uri=None)
    assert all(part in page.text for part in ("Published", "<strong>localhost</strong>"))
    assert query_of(attribute(page, "action"))["redirect_uri"] == CALLBACK
    assert flow.page(redirect_uri="https://other.example/").status_code == 400
    tokens = flow.tokens()
    assert refusal(flow.refresh(tokens, client_id=flow.client_id + "x")) == (400, "invalid_grant")
    assert flow.refresh(tokens).status_code == 200


def test_a_document_that_is_false_or_out_of_bounds_is_refused(public, flow):
    site = public.publisher
    elsewhere = publish(site)
    for url, why in (
        (publish(site, client_id=elsewhere), "another client_id"),
        (publish(site, token_endpoint_auth_method="client_secret_basic"), "auth method"),
        (publish(site, redirect_uris=[]), "not valid"),
        (site.serve(reply("<html>")), "not valid"),
        (publish(site, padding="x" * 17_000), "could not be fetched"),
        (site.serve(redirect(elsewhere)), "could not be fetched"),
        (f"{site.url}/missing", "could not be fetched"),
        (publish(public.closed), "could not be fetched"),
        *((site.url + path, "needs a path") for path in ("", "/", "/a/%2E./b", "/a#b")),
        (elsewhere.replace("//", "//name@"), "needs a path"),
        (elsewhere.replace("https", "http"), "nor an https URL"),
    ):
        page = flow.page(client_id=url)
        assert (page.status_code, why in page.text) == (400, True), url
    assert (site.requests(elsewhere), public.closed.connections) == ([], 0)
