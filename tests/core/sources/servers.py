"""Helpers for the servers that the tests start on loopback."""

import socket
import time


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(predicate, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not predicate():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the predicate was still false after timeout_seconds={timeout_seconds}")
        time.sleep(0.05)
