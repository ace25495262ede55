"""Who may use the console. It shows a camera and moves a laser, so other sites get nothing."""

import re
import secrets
import socket
from email.message import Message
from ipaddress import IPv4Address

from platformdirs import user_state_path

from mmec.console.settings import TOKEN, ConsoleSettings
from mmec.errors import SettingError


class Access:
    def __init__(self, settings: ConsoleSettings) -> None:
        self.local = IPv4Address(settings.console_address).is_loopback
        self.token = settings.console_token or ("" if self.local else _kept_token())

    def is_own_page(self, headers: Message) -> bool:
        """False for another site, even one whose name has been pointed at this machine."""
        host = headers.get("Host", "").lower()
        same_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
        return same_origin and self._is_this_machine(host.rpartition(":")[0] or host)

    def has_token(self, headers: Message) -> bool:
        given = headers.get("Authorization", "").removeprefix("Bearer ")
        return not self.token or secrets.compare_digest(given.encode(), self.token.encode())

    def _is_this_machine(self, name: str) -> bool:
        try:
            return IPv4Address(name).is_loopback or not self.local
        except ValueError:
            own = socket.gethostname().lower()
            return name == "localhost" or (not self.local and name in (own, f"{own}.local"))


def new_token() -> str:
    return secrets.token_urlsafe(18)


def _kept_token() -> str:
    """It outlasts a restart, so that a phone never loses Laser off. Only this user can read it."""
    file = user_state_path("mmec") / "console_token"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        token = file.read_text(encoding="ascii", errors="replace").strip()
        if not re.fullmatch(TOKEN, token):
            file.write_text(token := new_token(), encoding="ascii")
    except OSError as error:
        raise SettingError(
            f"Cannot keep the console's token in {file}: {error.strerror}. Set 'console_token'."
        ) from error
    return token
