"""The console's HTTP server. The page polls it, so it does no work while nobody looks."""

import json
import socket
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol
from urllib.parse import unquote

from pydantic import BaseModel, Field, StrictBool, TypeAdapter, ValidationError

from mmec.console.access import Access
from mmec.console.settings import ConsoleSettings
from mmec.errors import MmecError, SettingError

_STATIC = Path(__file__).with_name("static")
_PAGES = {
    "/": ("index.html", "text/html"),
    "/console.js": ("console.js", "text/javascript"),
    "/console.css": ("console.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MAX_BODY = 8192


class Say(BaseModel):
    action: Literal["say"]
    text: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]


class Answer(BaseModel):
    action: Literal["answer"]
    id: Annotated[int, Field(ge=0, lt=1 << 64)]
    yes: StrictBool


class Forget(BaseModel):
    action: Literal["forget"]
    name: Annotated[str, Field(pattern=r"^[^\x00]+$")]


class LaserOff(BaseModel):
    action: Literal["laser_off"]


Action = Say | Answer | Forget | LaserOff
_ACTIONS: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="action")])


class Robot(Protocol):
    """What the page shows and does. Several threads call it."""

    def state(self) -> dict[str, Any]: ...

    def picture(self, name: str) -> bytes | None:
        """A JPEG: `live`, `candidate`, or `object/NAME`."""

    def act(self, action: Action) -> None:
        """Raises `MmecError` if that could not be done."""


class Console(ThreadingHTTPServer):
    """Serves on threads of its own, from its creation until `close`."""

    def __init__(self, settings: ConsoleSettings, robot: Robot) -> None:
        self.robot, self.access = robot, Access(settings)
        try:
            super().__init__((settings.console_address, settings.console_port), _Handler)
        except OSError as error:
            raise SettingError(
                f"The console cannot listen on {settings.console_address}:{settings.console_port}: "
                f"{error.strerror}. Choose another 'console_port' or 'console_address'."
            ) from error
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
    server: Console
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # The page was closed.
            super().handle()

    def log_message(self, *_: object, **__: object) -> None:
        pass

    def do_GET(self) -> None:
        path, robot = unquote(self.path.partition("?")[0]), self.server.robot
        if not self._admitted(needs_token=path not in _PAGES):
            return
        if path in _PAGES:
            name, kind = _PAGES[path]
            self._send(HTTPStatus.OK, (_STATIC / name).read_bytes(), kind)
        elif path == "/state":
            self._send(HTTPStatus.OK, json.dumps(robot.state()), "application/json")
        elif path.startswith("/picture/"):
            jpeg = robot.picture(path.removeprefix("/picture/"))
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
            self.server.robot.act(_ACTIONS.validate_json(body))
        except ValidationError as error:
            first = error.errors()[0]
            self._send(HTTPStatus.BAD_REQUEST, " ".join([*map(str, first["loc"]), first["msg"]]))
        except MmecError as error:
            self._send(HTTPStatus.CONFLICT, str(error))
        else:
            self._send(HTTPStatus.NO_CONTENT, "")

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
