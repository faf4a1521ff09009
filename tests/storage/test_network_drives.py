import sys
from datetime import datetime
from pathlib import Path

import pytest

from hydrogui.core.dosing.records import ShiftEntry
from hydrogui.core.errors import InputError
from hydrogui.storage import network_drives
from hydrogui.storage.shift_log import append_shift_entry, read_shift_entries

ENTRY = ShiftEntry(datetime(2024, 7, 1, 8, 5), 18.5, 17.2, "ok", "product", "Li", "", {})


def test_macos_mount_table_is_parsed():
    text = "/dev/disk3s1 on / (apfs, local)\n//li@server/plant on /Volumes/plant data (smbfs, nodev)"
    assert network_drives.parse_mount_table(text) == {Path("/"): "apfs", Path("/Volumes/plant data"): "smbfs"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a mount table")
@pytest.mark.parametrize("file_system", ["nfs4", "cifs", "fuse.sshfs"])
def test_shift_log_on_network_mount_is_readable_but_not_appended(tmp_path, monkeypatch, file_system):
    (share := tmp_path / "plant data").mkdir()
    (share / "local").mkdir()
    (tmp_path / "link").symlink_to(share)
    append_shift_entry(share / "log.sqlite", ENTRY)
    mount_point = str(share).replace(" ", "\\040")
    table = f"sda / ext4 rw 0 0\nserver:/plant {mount_point} {file_system} rw 0 0\nsdb {mount_point}/local xfs rw 0 0"
    monkeypatch.setattr(network_drives, "_read_mount_table", lambda: table)
    for directory in (share, tmp_path / "link"):
        with pytest.raises(InputError, match="network drive"):
            append_shift_entry(directory / "log.sqlite", ENTRY)
    for path in (share / "local" / "log.sqlite", tmp_path / "plant data.sqlite"):
        append_shift_entry(path, ENTRY)
        assert read_shift_entries(path) == (ENTRY,)
    assert read_shift_entries(share / "log.sqlite") == (ENTRY,)
