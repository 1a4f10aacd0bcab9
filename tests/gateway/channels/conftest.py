import pytest

from tests.standins import transcription_server
from tests.standins.telegram_server import TelegramServer
from tests.standins.whatsapp_server import WhatsAppServer
from tests.support import redis_server
from tests.support.deployment import Deployment
from tests.support.platforms import Telegram, WhatsApp, wait_until_idle


@pytest.fixture(scope="session")
def platforms():
    with TelegramServer() as telegram, WhatsAppServer() as whatsapp:
        yield {"telegram": Telegram(telegram), "whatsapp": WhatsApp(whatsapp)}


@pytest.fixture(scope="session")
def transcription():
    with transcription_server.TranscriptionServer() as server:
        yield {"transcription.base_url": server.url, "transcription.api_key": transcription_server.API_KEY}


@pytest.fixture(scope="session")
def chat_site(tmp_path_factory, model_server, platforms, transcription):
    folder = tmp_path_factory.mktemp("chats")
    with redis_server.single(folder / "store") as store:
        settings = {
            **platforms["telegram"].settings(),
            **platforms["whatsapp"].settings(template="agent_reply", template_takes_text=True),
            "gateway.public_url": "https://bot.example",
            "gateway.metrics_public": True,
            **transcription,
            "media.max_file_bytes": 8 * 2**20,
            "providers.main.max_retries": 0,
            "hooks.alerts.scheme": "hmac-sha256",
            "hooks.alerts.secret": "hook-secret",
            "hooks.alerts.prompt": "Alert {{ payload.number }}",
            "hooks.alerts.deliver_to": "telegram:777",
        }
        with Deployment(folder / "home", store.url, model_server, settings) as site:
            site.redis = store
            site.start_several(2)
            yield site


@pytest.fixture
def site(chat_site, model, platforms):
    """Two replicas with both platforms, for every test that needs no fault or setting of its own."""
    yield chat_site
    wait_until_idle(chat_site)
    for platform in platforms.values():
        refusals = list(platform.server.refusals)
        platform.server.refusals.clear()
        assert refusals == []


@pytest.fixture
def telegram(platforms):
    return platforms["telegram"]


@pytest.fixture
def whatsapp(platforms):
    return platforms["whatsapp"]


@pytest.fixture(params=["telegram", "whatsapp"])
def platform(request, platforms):
    return platforms[request.param]


@pytest.fixture
def phone(site, platform):
    return platform.phone(site.replicas[0])


@pytest.fixture
def ada(site, telegram):
    """For what the shared layer does the same on every platform."""
    return telegram.phone(site.replicas[0])


@pytest.fixture
def own_telegram():
    """A bot has one webhook or poller, so a deployment of the test's own needs a bot of its own."""
    with TelegramServer() as server:
        yield Telegram(server)
        assert server.refusals == []


@pytest.fixture
def own_whatsapp():
    with WhatsAppServer() as server:
        yield WhatsApp(server)
        assert server.refusals == []
