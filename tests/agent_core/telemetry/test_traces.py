import pytest

from tests.standins.openai_server import call, say, whole
from tests.standins.otlp_server import Collector, attributes
from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Telegram
from tests.support.waiting import free_port

pytestmark = pytest.mark.slow
TRACE, PARENT = "4b" * 16, "a1" * 8


@pytest.fixture
def collector():
    with Collector() as server:
        yield server


def paths(collector):
    """Each span as the names from its root down to it."""
    by_id = {span.span_id: span for _, span in collector.spans}

    def path(span):
        parent = by_id.get(span.parent_span_id)
        return f"{path(parent)} > {span.name}" if parent else span.name

    return sorted(map(path, by_id.values()))


def test_one_trace_follows_a_message_from_the_edge_to_its_delivery_by_a_worker(deploy, model, collector):
    with TelegramServer() as server:
        telegram = Telegram(server)
        site = deploy({"traces.endpoint": collector.url, **telegram.settings()})
        edge, worker = site.start("--role", "edge"), site.start("--role", "worker")
        model.on("private words", call(("send_invoice", {"customer": "Acme"})), say("Sent it."))
        phone = telegram.phone(edge, "owner")
        assert phone.ask("private words") == "Sent it."
        assert (edge.stop(), worker.stop()) == (0, 0)

    assert paths(collector) == [
        "accept",
        "accept > chat_turn",
        "accept > chat_turn > delivery",
        "accept > chat_turn > delivery > send",
        "accept > chat_turn > model",
        "accept > chat_turn > model",
        "accept > chat_turn > skill",
    ]
    assert len({span.trace_id for _, span in collector.spans}) == 1
    pids = {span.name: int(replica.rpartition(":")[2]) for replica, span in collector.spans}
    assert (pids["accept"], pids["send"]) == (edge.process.pid, worker.process.pid)
    assert [
        attributes(span)["laneway.output_tokens"] for _, span in collector.spans if span.name == "model"
    ] == [7, 7]
    for private in ("private words", "Acme", "Sent it.", phone.identity):
        assert private.encode() not in collector.received


def test_a_callers_trace_is_continued_and_a_failure_shows_by_its_code(deploy, model, collector):
    site = deploy({"traces.endpoint": collector.url + "/v1/traces"})
    replica = site.start()
    model.on("hello", whole({"error": {"message": "quoted words"}}, 400))
    assert (
        site.user(replica).post("hello", headers={"traceparent": f"00-{TRACE}-{PARENT}-01"}).status_code
        == 502
    )
    replica.stop()

    spans = {span.name: span for _, span in collector.spans}
    assert {span.trace_id.hex() for span in spans.values()} == {TRACE}
    assert spans["accept"].parent_span_id.hex() == PARENT
    assert attributes(spans["turn"])["error.type"] == "provider_error"
    assert b"quoted words" not in collector.received


def test_the_ratio_and_not_the_callers_flag_decides_what_is_sent(deploy, collector):
    site = deploy({"traces.endpoint": collector.url, "traces.sample_ratio": 0})
    replica = site.start()
    site.user(replica).ask("hello", headers={"traceparent": f"00-{TRACE}-{PARENT}-01"})
    assert (replica.stop(), collector.spans) == (0, [])


def test_a_collector_that_is_down_costs_only_its_spans(deploy):
    site = deploy({"traces.endpoint": f"http://127.0.0.1:{free_port()}"})
    replica = site.start()
    assert site.user(replica).ask("hello", headers={"traceparent": "nonsense"}) == "echo: hello"
    assert replica.stop() == 0
    # The library's complaint is expected here, and would otherwise count as a bug.
    assert replica.log("library_message")
    replica.log_file.write_text("")


def test_a_mistyped_header_for_the_collector_is_named_and_not_shown(deploy, collector):
    site = deploy({"traces.endpoint": collector.url})
    ended = site.run("serve", "--port", "0", OTEL_EXPORTER_OTLP_HEADERS="Authorization: Bearer collector-key")
    assert (ended.returncode, ended.stderr) == (
        1,
        "Write OTEL_EXPORTER_OTLP_HEADERS as name=value, with commas between headers.\n",
    )
