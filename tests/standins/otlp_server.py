"""An OTLP/HTTP collector. It refuses any other path or type, and bodies that are not the real protobuf."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if (self.path, self.headers["Content-Type"]) != ("/v1/traces", "application/x-protobuf"):
            return self.send_error(404)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received += body
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            replica = attributes(batch.resource)["service.instance.id"]
            self.server.spans += [(replica, span) for scope in batch.scope_spans for span in scope.spans]
        self.send_response(200)
        return self.end_headers()

    def log_message(self, *arguments):
        pass


def attributes(holder):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in holder.attributes}


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans, self.received = [], b""
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
