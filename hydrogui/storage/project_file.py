"""The project file (`.hydrogui`): a zip of `manifest.json`, `content.json` and `models/METHOD.hgdose`.

The zip's CRCs detect damage, and the manifest lists the members, so that a lost one is detected too. It also has
the directory in which the project was saved, so that source files that have moved with the project are found.
"""

import hashlib
import json
import os
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _
from hydrogui.core.version import __version__
from hydrogui.storage.json_codec import DECODING_ERRORS, decode_json, encode_json
from hydrogui.storage.migrations import PROJECT_VERSION, upgrade_project
from hydrogui.storage.model_file import MODEL_SUFFIX, decode_model, encode_model
from hydrogui.storage.project_state import ProjectState
from hydrogui.storage.source_paths import relocate_sources

PROJECT_SUFFIX = ".hydrogui"
_FORMAT_NAME = "hydrogui project"
_MANIFEST, _CONTENT = "manifest.json", "content.json"
_MAX_BYTES = 2 * 2**30  # uncompressed, without the manifest


class SaveConflictError(InputError):
    """The file on disk is not the version that the project was loaded from or last saved as."""


def save_project(path: Path, state: ProjectState, expected_digest: str | None = None) -> str:
    """Return the new file's digest. Given `expected_digest`, an existing file with another digest is not replaced."""

    def validate_unchanged() -> None:
        if expected_digest is not None and path.exists() and _compute_digest(path) != expected_digest:
            message = _(
                "{file} has been changed by another window or program since this version of the project was opened "
                "or saved."
            )
            raise SaveConflictError(message.format(file=path.name))

    members = {_CONTENT: encode_json(replace(state, dosing=replace(state.dosing, models={})))}
    members |= {f"models/{method}{MODEL_SUFFIX}": encode_model(model) for method, model in state.dosing.models.items()}
    _validate_size(path, sum(map(len, members.values())))
    manifest = {"format": _FORMAT_NAME, "version": PROJECT_VERSION, "written_by": __version__, "members": [*members]}
    manifest["directory"] = os.path.normpath(path.absolute().parent)
    with write_atomically(path, before_replace=validate_unchanged) as temporary_path:
        with zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, json.dumps(manifest))
            for name, data in members.items():
                archive.writestr(name, data)
        return _compute_digest(temporary_path)


def _compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_project_with_digest(path: Path) -> tuple[ProjectState, str]:
    """Also return the digest for `save_project`. It is computed first, so a save during the load is a conflict."""
    try:
        digest = _compute_digest(path)
    except OSError:  # `load_project` reports the cause
        digest = ""
    return load_project(path), digest


def load_project(path: Path) -> ProjectState:
    """Load a project of any released format."""
    try:
        members, saved_directory = _read_members(path)
        state = decode_json(ProjectState, members.pop(_CONTENT))
        state = relocate_sources(state, saved_directory, path.absolute().parent)
        models = {PurePosixPath(name).stem: decode_model(data, path.name) for name, data in members.items()}
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(_("{file} could not be opened: {cause}.").format(file=path, cause=error.strerror)) from error
    except (*DECODING_ERRORS, zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise InputError(_("{file} is damaged, or is not a hydrogui project.").format(file=path.name)) from error
    return replace(state, dosing=replace(state.dosing, models=models))


def _read_members(path: Path) -> tuple[dict[str, bytes], str]:
    """Return the members other than the manifest, upgraded to the current format, and the directory of the save."""
    with zipfile.ZipFile(path) as archive:
        _validate_size(path, archive.getinfo(_MANIFEST).file_size)
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["version"] > PROJECT_VERSION:
            message = _("{file} was saved by hydrogui {version}, which is newer than this one. Update to open it.")
            raise InputError(message.format(file=path.name, version=manifest["written_by"]))
        names = manifest.get("members", [_CONTENT])  # format 1 has no list
        _validate_size(path, sum(archive.getinfo(name).file_size for name in names))
        members = {name: archive.read(name) for name in names}
    return upgrade_project(members, manifest["version"]), manifest.get("directory", "")


def _validate_size(path: Path, byte_count: int) -> None:
    if byte_count > _MAX_BYTES:
        message = _("{file} holds {size:,} MB uncompressed; the limit for a project is {limit:,} MB.")
        raise InputError(message.format(file=path.name, size=byte_count // 2**20, limit=_MAX_BYTES // 2**20))
