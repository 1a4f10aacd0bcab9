import pytest

from tests.gateway.oauth.flow import PUBLIC_URL, Flow
from tests.standins.web_site import WebSite, make_certificate


@pytest.fixture(scope="session")
def public(open_site, tmp_path_factory):
    """Two replicas under a host name. They may fetch documents from `publisher`, and not `closed`."""
    certificate = make_certificate(tmp_path_factory.mktemp("certificate") / "site.pem")
    with WebSite(certificate) as publisher, WebSite(certificate) as closed:
        settings = {
            "gateway.public_url": PUBLIC_URL,
            "gateway.pair_rate_limit_per_minute": 0,
            "oauth.app_schemes": ["myeditor"],
            "oauth.allow_private": [publisher.host],
            "egress.allow_private": [closed.host],
        }
        with open_site(settings) as site:
            site.publisher, site.closed = publisher, closed
            site.start_several(2, SSL_CERT_FILE=str(certificate))
            yield site


@pytest.fixture
def flow(public):
    return Flow(public)
