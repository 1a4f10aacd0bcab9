import pytest

from tests.support.workspace import Caller


@pytest.fixture(scope="session")
def roots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roots")
    for name in ("manuals", "project", "outside"):
        (folder / name).mkdir()
        (folder / name / "note.txt").write_text(f"private to {name}\n")
    return folder


@pytest.fixture(scope="session")
def site(open_site, roots):
    settings = {
        "workspace.read_only_roots": [str(roots / "manuals")],
        "workspace.writable_roots": [str(roots / "project")],
        "workspace.max_file_mb": 1,
        "workspace.max_total_mb": 2,
        "roles.member.skills": ["file_read", "file_write", "grep", "glob"],
    }
    with open_site(settings) as site:
        site.start()
        yield site


@pytest.fixture
def caller(site):
    return Caller(site)
