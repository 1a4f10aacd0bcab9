import gc
import signal
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest

from tests.standins.openai_server import OpenAIServer
from tests.support import browser, forking, redis_server
from tests.support.deployment import Deployment


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported here stays, and scanning it again and again is a good part of a worker's time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    """Files whose tests may take longest go first, so that no core idles while the last one ends."""
    allowed_secs = Counter()
    for item in items:
        if timeout := item.get_closest_marker("timeout"):
            allowed_secs[item.path] = max(allowed_secs[item.path], timeout.args[0])
    items.sort(key=lambda item: -allowed_secs[item.path])


@pytest.fixture(scope="session", autouse=True)
def quick_starts(interruptible):
    forking.begin()


@pytest.fixture(scope="session")
def interruptible():
    """A shell's background job ignores SIGINT, and so would every process that the tests start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def model_server():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def model(model_server):
    model_server.reset()
    yield model_server
    assert model_server.refusals == []


@pytest.fixture
def redis(tmp_path):
    with redis_server.unsynced(tmp_path / "store") as server:
        yield server


@pytest.fixture
def deploy(tmp_path, redis, model):
    """Makes a deployment of the test's own, for a test that needs settings or faults."""
    with ExitStack() as stack:

        def make(settings=None, *, redis_url=redis.url, model=model, home=tmp_path / "home"):
            site = stack.enter_context(Deployment(home, redis_url, model, settings))
            site.redis = redis
            return site

        yield make


@pytest.fixture(scope="session")
def open_site(tmp_path_factory, model_server):
    """Makes a deployment for a fixture that several tests share."""

    @contextmanager
    def make(settings=None):
        folder = tmp_path_factory.mktemp("site")
        with (
            redis_server.unsynced(folder / "store") as store,
            Deployment(folder / "home", store.url, model_server, settings) as site,
        ):
            site.redis = store
            yield site

    return make


@pytest.fixture(scope="session")
def shared(open_site):
    """Two replicas for every test that needs nothing special. Fresh principals keep the tests apart."""
    with open_site() as site:
        site.start_several(2)
        yield site


@pytest.fixture
def user(shared, model):
    return shared.user(shared.replicas[0])


@pytest.fixture
def elsewhere(shared, user):
    """The same user, calling the other replica."""
    return user.on(shared.replicas[1])


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: while Playwright is open, `asyncio.run` fails in this thread."""
    with browser.launch() as launched:
        yield launched


@pytest.fixture
def console(chromium):
    """`console(site, "skills")` is a page of the console, signed in. See `browser.visit` for its options."""
    with ExitStack() as stack:
        yield lambda *where, **options: stack.enter_context(browser.visit(chromium, *where, **options))
