"""The `.part` files of atomic writes. Each name identifies its writer, so that an orphaned file can be deleted."""

import os
import re
import secrets
import shutil
import socket
import sys
import zlib
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import _winapi

# Earlier releases wrote no host and process id.
_NAME_PATTERN = re.compile(r"\.(?:(?P<host>[0-9a-f]{8})-(?P<pid>[0-9]{1,10})-)?[0-9a-f]{12}\.part(?:\.[^.]*)?")
_MAX_AGE_SECONDS = 3600  # a file that has not been modified for this long is orphaned, whichever host wrote it


def create_temporary_file(target: Path) -> Path:
    """Create an empty file beside `target`, with the owner and permissions of `target` if that exists."""
    path = target.with_name(f".{_compute_host_id()}-{os.getpid()}-{secrets.token_hex(6)}.part{target.suffix}")
    if not target.exists():
        path.touch()
        return path
    path.touch(0o600)
    if sys.platform != "win32":
        with suppress(OSError):  # only root can set the owner, so the group is set first
            status = target.stat()
            os.chown(path, -1, status.st_gid)
            os.chown(path, status.st_uid, -1)
    with suppress(OSError):  # some file systems have no permissions
        shutil.copystat(target, path)  # includes POSIX access control lists
    with suppress(OSError):
        os.utime(path)
    return path


def delete_orphaned_files(temporary_path: Path) -> None:
    """Delete the files that killed writers left beside the newly created `temporary_path`."""
    with suppress(OSError):
        now = temporary_path.stat().st_mtime  # a file server's clock may differ from this host's
        for path in temporary_path.parent.glob(".*.part*"):
            with suppress(OSError, OverflowError):
                if _is_orphaned(path, now):
                    path.unlink()


def _is_orphaned(path: Path, now: float) -> bool:
    if not (match := _NAME_PATTERN.fullmatch(path.name)):
        return False
    if now - path.stat().st_mtime > _MAX_AGE_SECONDS:
        return True
    return match["host"] == _compute_host_id() and not _is_process_running(int(match["pid"]))


def _compute_host_id() -> str:
    return f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"


def _is_process_running(pid: int) -> bool:
    try:
        if sys.platform == "win32":  # `os.kill` would signal the process
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            is_running = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
            _winapi.CloseHandle(handle)
            return is_running
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)  # the process belongs to another user
    return True
