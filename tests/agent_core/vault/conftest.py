import pytest

from tests.agent_core.vault.stored import OLD_KEY


@pytest.fixture
def site(deploy):
    site = deploy()
    (site.home / "secret.key").write_text(OLD_KEY)
    return site
