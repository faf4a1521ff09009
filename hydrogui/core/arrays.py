"""Array types for dataclass fields. pydantic serializes them as base64 `.npy`, without pickle."""

import base64
import io
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
lazy from pydantic_core import core_schema


def _encode_array(array: NDArray[Any]) -> str:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()


def _decode_array(value: object) -> NDArray[Any]:
    if isinstance(value, str):
        return np.load(io.BytesIO(base64.b64decode(value)), allow_pickle=False)
    return np.asarray(value)


class _NpySchema:
    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        serializer = core_schema.plain_serializer_function_ser_schema(_encode_array, when_used="json")
        return core_schema.no_info_plain_validator_function(_decode_array, serialization=serializer)


FloatArray = Annotated[NDArray[np.float64], _NpySchema()]
IntArray = Annotated[NDArray[np.int64], _NpySchema()]
BoolArray = Annotated[NDArray[np.bool_], _NpySchema()]
TimeArray = Annotated[NDArray[np.datetime64], _NpySchema()]
