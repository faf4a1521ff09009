"""Autosave files. Each running window locks its autosave, so an unlocked one was orphaned by a crash."""

import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile

from hydrogui.core.directories import ensure_user_directory
from hydrogui.storage.project_file import PROJECT_SUFFIX


class Autosave:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or ensure_user_directory("recovery") / f"{secrets.token_hex(8)}{PROJECT_SUFFIX}"
        self._origin_file = self.path.with_suffix(".origin")
        self._digest_file = self.path.with_suffix(".digest")
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only when the owning process has exited
        self.has_lock = self._lock.tryLock(0)

    @property
    def project_path(self) -> Path | None:
        """The project file that this autosave belongs to; None for an untitled project."""
        text = self._origin_file.read_text(encoding="utf-8") if self._origin_file.exists() else ""
        return Path(text) if text else None

    @property
    def project_digest(self) -> str:
        """The digest of the version of `project_path` that the autosave is based on; empty if unknown."""
        return self._digest_file.read_text(encoding="utf-8") if self._digest_file.exists() else ""

    def write_origin(self, path: Path | None, digest: str) -> None:
        self._digest_file.write_text(digest, encoding="utf-8")
        self._origin_file.write_text(str(path or ""), encoding="utf-8")

    def delete_files(self) -> None:
        self.path.unlink(missing_ok=True)
        self._origin_file.unlink(missing_ok=True)
        self._digest_file.unlink(missing_ok=True)

    def release_lock(self) -> None:
        self._lock.unlock()


def find_orphaned_autosave() -> Autosave | None:
    """Lock and return the newest autosave that no running window has locked."""
    paths = ensure_user_directory("recovery").glob(f"[!.]*{PROJECT_SUFFIX}")
    newest_first = sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)
    return next((autosave for autosave in map(Autosave, newest_first) if autosave.has_lock), None)
