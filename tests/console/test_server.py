"""Who gets in, and what bad requests get. Every server here listens on loopback."""

import json
from email.message import Message
from http.client import HTTPConnection

import pytest

from mmec.console.access import Access
from mmec.console.server import Console
from mmec.console.settings import ConsoleSettings
from mmec.errors import SettingError

TOKEN = "a-token-for-the-tests"
OFF = json.dumps({"action": "laser_off"})


class Robot:
    def __init__(self):
        self.actions = []

    def state(self):
        return {"status": 1}

    def picture(self, name):
        return b"jpeg" if name == "live" else None

    def act(self, action):
        self.actions.append(action)


@pytest.fixture
def console(request):
    settings = ConsoleSettings(console_port=0, console_token=getattr(request, "param", ""))
    console = Console(settings, Robot())
    yield console
    console.close()


def status(console, path, body=None, **headers):
    connection = HTTPConnection(*console.server_address)
    headers = {"Content-Type": "application/json"} | headers
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse().status


def test_its_own_page_gets_in(console):
    assert console.url.startswith("http://127.0.0.1:") and "#" not in console.url
    assert status(console, "/act", OFF, Origin=console.url.rstrip("/")) == 204
    assert status(console, "/picture/live", Host="localhost:9000") == 200  # An SSH tunnel.
    assert len(console.subject.actions) == 1


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8780"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": ""},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_other_sites_get_nothing(console, headers):
    assert {status(console, path, **headers) for path in ("/", "/state", "/picture/live")} == {403}
    assert status(console, "/act", OFF, **headers) == 403 and not console.subject.actions


@pytest.mark.parametrize("console", [TOKEN], indirect=True)
def test_a_token_guards_all_but_the_empty_page(console):
    assert status(console, "/") == 200 and console.url.endswith(f"#{TOKEN}")
    for wrong in {}, {"Authorization": "Bearer é"}, {"Authorization": f"Bearer {TOKEN}x"}:
        assert (
            status(console, "/state", **wrong) == status(console, "/picture/live", **wrong) == 401
        )
        assert status(console, "/act", OFF, **wrong) == 401
    assert status(console, "/act", OFF, Authorization=f"Bearer {TOKEN}") == 204


def test_any_other_address_always_has_a_private_token(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    settings, file = ConsoleSettings(console_address="0.0.0.0"), tmp_path / "mmec/console_token"
    first = Access(settings)
    assert len(first.token) >= 16 and file.stat().st_mode & 0o777 == 0o600
    file.write_text("weak")
    assert Access(settings).token not in ("weak", first.token)
    assert not first.has_token(Message())
    for host, own in ("192.0.2.7:8780", True), ("other.example:8780", False):
        headers = Message()
        headers["Host"] = host
        assert first.is_own_page(headers) == own


def test_bad_requests_are_refused(console):
    bad = [{"action": "say", "text": text} for text in (" ", "a\0", "a" * 1001, 7, "\ud800")]
    bad += [{"action": "answer", "id": -1, "yes": True}, {"action": "answer", "id": 1, "yes": "no"}]
    assert {status(console, "/act", json.dumps(each)) for each in [*bad, [], {}]} == {400}
    assert status(console, "/act", "{") == 400
    assert status(console, "/act", "", **{"Content-Length": "99999999"}) == 413
    assert status(console, "/act", OFF, **{"Content-Type": "text/plain"}) == 415
    assert status(console, "/../server.py") == status(console, "/act") == 404
    assert not console.subject.actions


def test_bad_settings_are_named(console):
    with pytest.raises(SettingError, match="console_port"):
        Console(ConsoleSettings(console_port=console.server_port), Robot())
    for name, value in ("console_address", "robot.local"), ("console_token", "short"):
        with pytest.raises(SettingError, match=name):
            ConsoleSettings(**{name: value})
