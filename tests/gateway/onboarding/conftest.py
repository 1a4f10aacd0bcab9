import pytest

from tests.standins.telegram_server import TelegramServer


@pytest.fixture
def site(deploy):
    """A home with no config, which will have an embedded Redis."""
    site = deploy(redis_url=None, model=None)
    site.config = site.home / "config.toml"
    site.config.unlink()
    return site


@pytest.fixture
def telegram():
    with TelegramServer() as server:
        yield server
        assert server.refusals == []
