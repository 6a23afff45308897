"""A relay in front of the real API server, to inject faults and to see what is sent."""

import http.client
import json
import ssl
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    """A request that a client has sent to the relay."""

    method: str
    path: str
    content_type: str

    @property
    def is_write(self):
        return self.method != "GET" and "dryRun" not in self.path

    @property
    def name(self):
        return self.path.partition("?")[0].rpartition("/")[2]


@dataclass
class Fault:
    """What the client gets in place of the answer: an HTTP status or, with no status, a cut connection."""

    status: int = 0
    is_forwarded: bool = False
    text: bytes = b""
    """The body to send in place of a Status object."""
    headers: dict = field(default_factory=dict)
    silence: float = 0
    """The seconds for which the relay holds the fault back."""


class Relay:
    """The requests so far, and a hook that runs before each one.

    `before(request)` may act on the cluster, or return an HTTP status or a Fault to answer with.
    """

    def __init__(self):
        self.before = lambda request: None
        self.requests = []
        self.kubeconfig = None

    @property
    def writes(self):
        return [request for request in self.requests if request.is_write]


class _Server(ThreadingHTTPServer):
    # A client may open many connections at once, and one that finds the queue full waits for a second.
    request_queue_size = 128


@contextmanager
def relay_to(cluster):
    """Run a relay in front of a control plane until the block ends."""
    relay, closing = Relay(), threading.Event()
    upstream_tls = ssl.create_default_context(cafile=cluster.ca_file)

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, self.path, self.headers.get("Content-Type"))
            relay.requests.append(request)
            fault = relay.before(request) or None
            fault = Fault(fault) if isinstance(fault, int) else fault
            if not fault or fault.is_forwarded:
                upstream = http.client.HTTPSConnection("127.0.0.1", cluster.port, context=upstream_tls)
                upstream.request(self.command, self.path, body, dict(self.headers))
                response = upstream.getresponse()
                status, answer = response.status, response.read()
                headers = [("Warning", warning) for warning in response.headers.get_all("Warning", ())]
                upstream.close()
            if fault:
                closing.wait(fault.silence)
                refusal = {"kind": "Status", "message": f"injected {fault.status}", "code": fault.status}
                status, answer, headers = (
                    fault.status,
                    fault.text or json.dumps(refusal).encode(),
                    fault.headers.items(),
                )
            if status:
                self.send_response(status)
                for name, value in [("Content-Type", "application/json"), ("Content-Length", len(answer)), *headers]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer)

        do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = forward

        def log_message(self, *arguments):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(cluster.ca_file, cluster.ca_file.with_suffix(".key"))
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        port = server.server_address[1]
        relay.kubeconfig = cluster.write_kubeconfig(f"relay-{port}", cluster.token, f"https://127.0.0.1:{port}")
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield relay
        finally:
            closing.set()
            server.shutdown()
