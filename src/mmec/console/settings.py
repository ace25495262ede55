"""The console node's parameters."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address

from mmec.errors import SettingError
from mmec.settings import Settings, setting

TOKEN = r"[A-Za-z0-9_-]{16,}"


@dataclass(frozen=True)
class ConsoleSettings(Settings):
    console: bool = setting(False, "The `console` node runs.")
    console_address: str = setting(
        "127.0.0.1", "The IPv4 address to listen on. Any but loopback needs a token."
    )
    console_port: int = setting(8780, "The port; 0 takes a free one.", within=(0, 65535))
    console_token: str = setting(
        "", "The token to require. Empty: none on loopback, else one that mmec makes and keeps."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            IPv4Address(self.console_address)
        except ValueError:
            raise SettingError(
                f"'console_address' must be an IPv4 address, not {self.console_address!r}."
            ) from None
        if not re.fullmatch(f"({TOKEN})?", self.console_token):
            raise SettingError("'console_token' must be 16 or more letters, digits, _ or -.")
