"""Detects paths on network file systems."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

_DRIVE_REMOTE = 4  # a result of GetDriveTypeW
_NETWORK_TYPES = re.compile(
    r"nfs4?|cifs|smb3|smbfs|afpfs|webdav|davfs|afs|ncpfs|9p|ceph|lustre|gpfs|beegfs|glusterfs"
    r"|fuse\.(sshfs|gvfsd-fuse|kio-fuse|rclone|s3fs|gcsfuse|glusterfs|ceph-fuse|curlftpfs|smbnetfs)"
)


def is_on_network_drive(path: Path) -> bool:
    """Whether `path`, which need not exist, resolves to a location on a network file system."""
    path = path.resolve()
    if sys.platform == "win32":
        drive = path.drive.removeprefix("\\\\?\\")
        is_unc = drive.upper().startswith(("\\\\", "UNC\\"))
        return is_unc or ctypes.windll.kernel32.GetDriveTypeW(drive + "\\") == _DRIVE_REMOTE
    types = parse_mount_table(_read_mount_table())
    file_system = next((types[parent] for parent in (path, *path.parents) if parent in types), "")
    return _NETWORK_TYPES.fullmatch(file_system) is not None


def _read_mount_table() -> str:
    try:
        if sys.platform == "darwin":
            return subprocess.run(["/sbin/mount"], capture_output=True, text=True, errors="surrogateescape").stdout
        return Path("/proc/self/mounts").read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""


def parse_mount_table(text: str) -> dict[Path, str]:
    """Map mount points to file system types, given Linux's /proc/self/mounts or the output of macOS's `mount`."""
    types = {}
    for line in text.splitlines():
        if match := re.match(r"\S+ (/\S*) (\S+) ", line) or re.match(r".+? on (/.*) \((\w+)[,)]", line):
            mount_point = re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), match[1])
            types[Path(mount_point)] = match[2]  # a later mount hides an earlier one
    return types
