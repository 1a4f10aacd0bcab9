"""The replica's Prometheus metrics. Labels come from fixed sets or the config, never from a caller."""

import asyncio

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.metrics import disable_created_metrics

from agent_core.telemetry.tally import Tally

BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.tally = Tally()
        self.registry = registry = CollectorRegistry()
        ProcessCollector(namespace="laneway", registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"laneway_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"laneway_{name}", meaning, labels, registry=registry)

        def seconds(name: str, meaning: str, *labels: str) -> Histogram:
            return Histogram(f"laneway_{name}_seconds", meaning, labels, registry=registry, buckets=BUCKETS)

        self.requests = counter("requests_total", "HTTP requests answered.", "route", "status")
        self.request_seconds = seconds("request_duration", "Time to a response's first byte.", "route")
        self.refusals = counter("refusals_total", "Requests and frames refused.", "cause")
        self.duplicates = counter("duplicates_total", "Repeats that met their first message.")
        self.websockets = gauge("websockets_open", "Open WebSockets.")
        gauge("tasks", "Tasks on the event loop.").set_function(lambda: len(asyncio.all_tasks()))

        self.redis_up = gauge("redis_up", "1 while Redis answers.")
        self.queue_depth = gauge("queue_depth", "Messages waiting for a worker, in the whole store.")
        self.queue_age = gauge("queue_oldest_age_seconds", "Age of the oldest waiting message.")
        self.dead_letters_held = gauge("dead_letters_held", "Dead letters held, in the whole store.")
        self.pool_workers = gauge("pool_workers", "Workers that are up, in the whole store.", "pool")
        self.pool_queue_depth = gauge("pool_queue_depth", "Messages waiting for a pool's workers.", "pool")

        self.in_flight = gauge("turns_in_flight", "Turns running on this replica.")
        self.capacity = gauge("turn_capacity", "Turns that this replica can run at once.")
        self.turns = counter("turns_total", "Turns ended.", "kind", "status")
        self.turn_seconds = seconds("turn_duration", "Time from a turn's claim to its commit.", "kind")
        self.queue_wait_seconds = seconds("queue_wait", "Time from acceptance to the first claim.")
        self.takeovers = counter("takeovers_total", "Turns resumed after their holder's lease ran out.")
        self.dead_letters = counter("dead_letters_total", "Turns that became dead letters.", "cause")

        self.model_calls = counter("model_calls_total", "Requests to models.", "provider", "outcome")
        self.model_seconds = seconds("model_duration", "Time of one request to a model.", "provider")
        self.tokens = counter("tokens_total", "Tokens that providers reported.", "provider", "direction")
        self.cached_tokens = counter("cached_tokens_total", "Input tokens read from a cache.", "provider")
        self.cost = counter("cost_usd_total", "Dollars for the calls whose price is known.", "provider")
        self.unpriced_calls = counter("unpriced_calls_total", "Calls whose cost is unknown.", "provider")
        self.fallbacks = counter("model_fallbacks_total", "Answers given for an earlier model.", "provider")
        self.budget_refusals = counter("budget_refusals_total", "Calls that a cap did not admit.", "cap")
        # From zero, so that an alert sees the first refusal as a rise.
        self.budget_refusals.labels("overall")

        self.skill_calls = counter("skill_calls_total", "Skill calls.", "skill", "outcome")
        self.skill_seconds = seconds("skill_duration", "Time of one skill call.", "skill")
        self.mcp_server_up = gauge("mcp_server_up", "1 while a remote MCP server is connected.", "server")

        self.channel_up = gauge("channel_up", "1 while a replica's listener reports no fault.", "channel")
        self.listener_restarts = counter("listener_restarts_total", "Listeners that failed.", "channel")
        self.channel_events = counter("channel_events_total", "Verified events.", "channel", "outcome")
        self.sends = counter("channel_sends_total", "Tries to send part of a reply.", "channel", "outcome")
        self.hook_events = counter("hook_events_total", "Verified events.", "hook", "outcome")
