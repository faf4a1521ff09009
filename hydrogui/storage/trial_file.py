"""The dose trial file (`.hgtrial`): an approved plan as JSON, for the commands and for an operator's computer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_suffix
from hydrogui.storage.json_codec import DECODING_ERRORS, decode_json, encode_json

TRIAL_SUFFIX = ".hgtrial"
_MAX_BYTES = 2**20


@dataclass(frozen=True)
class _TrialDocument:
    version: Literal[1]
    trial: DoseTrial


def validate_trial_suffix(path: Path) -> None:
    """A trial may have any suffix except that of another format."""
    validate_suffix(path, (TRIAL_SUFFIX, ".json"), allow_unknown=True)


def save_trial(path: Path, trial: DoseTrial) -> None:
    validate_trial_suffix(path)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(encode_json(_TrialDocument(1, trial)))


def load_trial(path: Path) -> DoseTrial:
    try:
        return decode_json(_TrialDocument, path.read_bytes() if path.stat().st_size <= _MAX_BYTES else b"").trial
    except OSError as error:
        message = _("{file} could not be read: {cause}.")
        raise InputError(message.format(file=path, cause=error.strerror or error)) from error
    except (InputError, *DECODING_ERRORS) as error:
        raise InputError(_("{file} is damaged, or is not a hydrogui dose trial.").format(file=path)) from error
