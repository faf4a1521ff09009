"""The dosing model file (`.hgdose`), which is also how a project embeds its models. It contains no pickle."""

from dataclasses import replace
from pathlib import Path

from hydrogui.core.dosing import DosingModel
from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_suffix
from hydrogui.storage.json_codec import DECODING_ERRORS, decode_json, encode_json
from hydrogui.storage.migrations import MODEL_VERSION, upgrade_model
from hydrogui.storage.model_container import ModelContainer, read_metadata

MODEL_SUFFIX = ".hgdose"
_MAX_BYTES = 512 * 2**20


def encode_model(model: DosingModel) -> bytes:
    return ModelContainer(MODEL_VERSION, encode_json(replace(model, weights=b"")).decode(), model.weights).to_bytes()


def decode_model(data: bytes, file_name: str) -> DosingModel:
    """Decode a model of any released format. `file_name` is for error messages."""
    try:
        if int(read_metadata(data)["version"]) <= MODEL_VERSION:
            container = upgrade_model(ModelContainer.from_bytes(data))
            return replace(decode_json(DosingModel, container.document.encode()), weights=container.weights)
    except DECODING_ERRORS as error:
        message = _("{file} is damaged, or is not a hydrogui dosing model.")
        raise InputError(message.format(file=file_name)) from error
    message = _("{file} was saved by a newer version of hydrogui. Update hydrogui to open it.")
    raise InputError(message.format(file=file_name))


def validate_model_suffix(path: Path) -> None:
    """A model may have any suffix except that of another format."""
    validate_suffix(path, (MODEL_SUFFIX,), allow_unknown=True)


def save_model(path: Path, model: DosingModel) -> None:
    validate_model_suffix(path)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(encode_model(model))


def load_model(path: Path) -> DosingModel:
    try:
        data = path.read_bytes() if path.stat().st_size <= _MAX_BYTES else b""  # no model is that large
    except OSError as error:
        message = _("{file} could not be read: {cause}.")
        raise InputError(message.format(file=path, cause=error.strerror or error)) from error
    return decode_model(data, str(path))
