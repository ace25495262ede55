"""Who may use the console. It shows a camera and moves a laser, so other sites get nothing."""

import secrets
import socket
from email.message import Message
from ipaddress import IPv4Address

from mmec.console.settings import ConsoleSettings


class Access:
    def __init__(self, settings: ConsoleSettings) -> None:
        self.local = IPv4Address(settings.console_address).is_loopback
        self.token = settings.console_token or ("" if self.local else secrets.token_urlsafe(18))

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
