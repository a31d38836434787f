"""Small HTTP servers on loopback, for stand-ins and injected faults."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients that hang up early are part of these tests."""


@contextmanager
def serving(respond, tls=None, port=0):
    """Yields the port. `respond(request, body)` gives (status, headers, body); None hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            reply = respond(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if reply is None:
                return
            status, headers, body = reply
            self.send_response_only(status)
            for name, value in [*headers, ("Content-Length", len(body))]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = do_CONNECT = answer  # noqa: N815 (the library's names)

    with _Server(("127.0.0.1", port), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
