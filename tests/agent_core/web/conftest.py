from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.standins.web_site import WebSite, make_certificate


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """Loopback sites. The allow-list names all but `closed`, which nothing may ever connect to."""
    folder = tmp_path_factory.mktemp("certificates")
    trusted = make_certificate(folder / "trusted.pem")
    certificates = {"plain": None, "other": None, "secure": trusted}
    certificates["forged"] = make_certificate(folder / "forged.pem")
    with ExitStack() as stack, WebSite() as closed:
        sites = {name: stack.enter_context(WebSite(file)) for name, file in certificates.items()}
        allowed = [site.host for site in sites.values()]
        yield SimpleNamespace(**sites, closed=closed, allowed=allowed, trust={"SSL_CERT_FILE": str(trusted)})
    assert closed.connections == 0
