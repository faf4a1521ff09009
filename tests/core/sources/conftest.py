import socket
import time

import keyring
import pytest
from keyring.backend import KeyringBackend


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get((service, username))

    def set_password(self, service, username, password):
        self.passwords[service, username] = password


@pytest.fixture(autouse=True)
def memory_keyring(monkeypatch):
    """Keep the tests away from the user's keyring."""
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend := MemoryKeyring())
    return backend


@pytest.fixture
def china_time_zone():
    """Make local time UTC+8, so that a missing conversion shows."""
    if not hasattr(time, "tzset"):
        pytest.skip("this platform cannot change a process's time zone")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def silent_port():
    """A port of this test that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
