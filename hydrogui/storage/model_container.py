"""The `.hgdose` container in any format version: safetensors, with a JSON document and a checksum in its header."""

import hashlib
import json
from dataclasses import dataclass

lazy import safetensors
lazy from safetensors.numpy import load as load_tensors
lazy from safetensors.numpy import save as save_tensors

_FORMAT_NAME = "hydrogui dosing model"


@dataclass(frozen=True)
class ModelContainer:
    version: int
    document: str  # JSON
    weights: bytes  # safetensors, without metadata

    def to_bytes(self) -> bytes:
        tensors = load_tensors(self.weights)
        metadata = {
            "format": _FORMAT_NAME,
            "version": str(self.version),
            "model": self.document,
            "sha256": _compute_checksum(self.document, save_tensors(tensors)),
        }
        return save_tensors(tensors, metadata)

    @classmethod
    def from_bytes(cls, data: bytes) -> ModelContainer:
        """Raises `ValueError`, `KeyError` or `TypeError` if `data` is damaged or is another kind of file."""
        metadata = read_metadata(data)
        try:
            weights = save_tensors(load_tensors(data))
        except safetensors.SafetensorError as error:
            raise ValueError("invalid tensors") from error
        if metadata["sha256"] != _compute_checksum(metadata["model"], weights):
            raise ValueError("checksum mismatch")
        return cls(int(metadata["version"]), metadata["model"], weights)


def read_metadata(data: bytes) -> dict[str, str]:
    """Parse the header, which follows its 8-byte length. safetensors returns metadata only from a path."""
    metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    if metadata["format"] != _FORMAT_NAME:
        raise ValueError(f"format is {metadata['format']!r}, expected {_FORMAT_NAME!r}")
    return metadata


def _compute_checksum(document: str, weights: bytes) -> str:
    return hashlib.sha256(document.encode() + weights).hexdigest()
