import http.client
import re
from contextlib import closing

import pytest

from gateway.console.files import STATIC


@pytest.fixture
def web(shared):
    return shared.replicas[0].http


def test_the_page_comes_with_a_strict_policy_and_all_that_it_names(web):
    page = web.get("/console")
    policy = page.headers["content-security-policy"]
    for rule in ("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"):
        assert rule in policy
    assert "unsafe" not in policy
    assert page.headers["x-content-type-options"] == "nosniff"

    named = [web.get(f"/{path}") for path in re.findall(r'(?:src|href)="([^"]+)"', page.text)]
    kinds = {reply.raise_for_status().headers["content-type"].partition(";")[0] for reply in named}
    assert kinds == {"image/svg+xml", "text/css", "text/javascript"}
    assert web.get("/console/", follow_redirects=True).url == page.url


def test_every_module_that_is_imported_is_served(web):
    imported = {
        (module.parent / path).resolve().relative_to(STATIC.resolve())
        for module in STATIC.rglob("*.js")
        for path in re.findall(r' from "([^"]+\.js)";', module.read_text())
    }
    assert imported
    assert [path for path in imported if web.head(f"/console/{path}").status_code != 200] == []


def test_a_file_from_one_replica_is_not_sent_again_by_another(shared, web):
    etag = web.get("/console/main.js").headers["etag"]
    again = shared.replicas[1].http.get("/console/main.js", headers={"If-None-Match": etag})
    assert (again.status_code, again.content) == (304, b"")
    assert web.get("/console/all.css", headers={"If-None-Match": etag}).status_code == 200


@pytest.mark.parametrize(
    "path",
    ["../files.py", "%2e%2e/files.py", "..%2ffiles.py", "lib/../main.js", "/main.js", "lib", "a%00.js"],
)
def test_a_path_reaches_only_the_consoles_own_files(shared, path):
    # Other clients would tidy the path before sending it.
    with closing(http.client.HTTPConnection("127.0.0.1", shared.replicas[0].port, timeout=30)) as connection:
        connection.request("GET", f"/console/{path}")
        with connection.getresponse() as reply:
            assert reply.status == 404
