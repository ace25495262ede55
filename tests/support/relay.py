"""A poor network between a browser and a server, both on loopback."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Relay(ThreadingTCPServer):
    """A reply to a request that holds `cut` loses its end, and counts in `cuts`."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.cut, self.cuts = port, None, 0
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseRequestHandler):
    def handle(self):
        relay = self.server
        with suppress(OSError):
            request = self.request.recv(65536)
            with socket.create_connection(("127.0.0.1", relay.port)) as far:
                far.sendall(request)
                threading.Thread(target=self._pass_on, args=(far,), daemon=True).start()
                reply = b"".join(iter(lambda: far.recv(65536), b"")) if request else b""
            if relay.cut and relay.cut in request:
                reply, relay.cuts = reply[:-10], relay.cuts + 1
            self.request.sendall(reply)

    def _pass_on(self, far):
        with suppress(OSError):
            while data := self.request.recv(65536):
                far.sendall(data)
