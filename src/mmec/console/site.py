"""An HTTP server for one page. The page polls it, so it does no work while nobody looks."""

import json
import socket
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from mmec.console.access import Access
from mmec.errors import MmecError

STATIC = Path(__file__).with_name("static")
_KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MAX_BODY = 8192
Action = TypeVar("Action", contravariant=True)


class Subject(Protocol[Action]):
    """What a page shows and does. Several threads call it."""

    def state(self) -> dict[str, Any]: ...

    def picture(self, name: str) -> bytes | None: ...

    def act(self, action: Action) -> dict[str, Any] | None:
        """The reply, if there is one. Raises `MmecError` if that could not be done."""


class Site(ThreadingHTTPServer, Generic[Action]):
    """Serves on threads of its own, from its creation until `close`.

    The files in `folder` are served beside those in `STATIC`, and take their place.
    """

    request_queue_size = 64  # A page asks for many pictures at once.

    def __init__(
        self,
        address: tuple[str, int],
        access: Access,
        folder: Path,
        subject: Subject[Action],
        actions: TypeAdapter[Action],
    ) -> None:
        self.access, self.subject, self.actions = access, subject, actions
        files = [*STATIC.iterdir(), *folder.iterdir()]
        self.files = {f"/{file.name}": file for file in files if file.suffix in _KINDS}
        self.files["/"] = folder / "index.html"
        super().__init__(address, _Handler)
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    @property
    def url(self) -> str:
        """A browser does not send the part after #, so the token stays out of logs."""
        address, port = self.socket.getsockname()
        host = socket.gethostname() if address == "0.0.0.0" else address
        return f"http://{host}:{port}/" + (self.access.token and f"#{self.access.token}")

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: "Site[Any]"
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # The page was closed.
            super().handle()

    def log_message(self, *_: object, **__: object) -> None:
        pass

    def do_GET(self) -> None:
        path, subject = unquote(self.path.partition("?")[0]), self.server.subject
        file = self.server.files.get(path)
        if not self._admitted(needs_token=not file):
            return
        if file:
            self._send(HTTPStatus.OK, file.read_bytes(), _KINDS[file.suffix])
        elif path == "/state":
            self._send(HTTPStatus.OK, json.dumps(subject.state()), "application/json")
        elif path.startswith("/picture/"):
            jpeg = subject.picture(path.removeprefix("/picture/"))
            self._send(HTTPStatus.OK if jpeg else HTTPStatus.NO_CONTENT, jpeg or b"", "image/jpeg")
        else:
            self._send(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if not self._admitted(needs_token=True):
            return
        length = self.headers.get("Content-Length", "")
        if self.path != "/act":
            self._send(HTTPStatus.NOT_FOUND, "Actions go to /act.")
        elif self.headers.get_content_type() != "application/json":  # Which no form can send.
            self._send(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json.")
        elif not (length.isdecimal() and len(length) < 9 and int(length) <= _MAX_BODY):
            self._send(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send {_MAX_BODY} bytes at most.")
        else:
            self._act(self.rfile.read(int(length)))

    def _act(self, body: bytes) -> None:
        try:
            reply = self.server.subject.act(self.server.actions.validate_json(body))
        except ValidationError as error:
            first = error.errors()[0]
            self._send(HTTPStatus.BAD_REQUEST, " ".join([*map(str, first["loc"]), first["msg"]]))
        except MmecError as error:
            self._send(HTTPStatus.CONFLICT, str(error))
        else:
            status = HTTPStatus.OK if reply else HTTPStatus.NO_CONTENT
            self._send(status, json.dumps(reply) if reply else "", "application/json")

    def _admitted(self, needs_token: bool) -> bool:
        access = self.server.access
        if not access.is_own_page(self.headers):
            self._send(HTTPStatus.FORBIDDEN, "Open the console by this machine's own address.")
        elif needs_token and not access.has_token(self.headers):
            self._send(HTTPStatus.UNAUTHORIZED, "Open the link that mmec printed, with its token.")
        else:
            return True
        return False

    def _send(self, status: HTTPStatus, body: str | bytes, kind: str = "text/plain") -> None:
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        kind += "; charset=utf-8" if kind.startswith("text/") else ""
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
