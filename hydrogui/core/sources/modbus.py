"""A Modbus TCP client that uses only the read functions, 1 to 4. Modbus has no timestamps, quality or history."""

import logging
import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

import numpy as np
from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusIOException

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.protocol import TagEntry, report_source_errors
from hydrogui.core.sources.settings import REGISTER_FORMATS, ModbusSettings, Register
from hydrogui.core.timeseries import Samples, create_series

logging.getLogger("pymodbus").addHandler(logging.NullHandler())  # faults are reported as exceptions

_ADDRESS_COUNT = 2**16
_BROWSE_BLOCK_SIZE = 100


class _RejectedRequestError(InputError):
    """The device answered with a Modbus exception."""


def decode_registers(words: Sequence[int], register: Register) -> float:
    ordered = words if register.word_order == "big" else words[::-1]
    data = struct.pack(f"{'>' if register.byte_order == 'big' else '<'}{len(words)}H", *ordered)
    (number,) = struct.unpack(f">{REGISTER_FORMATS[register.type]}", data)
    number = float(str(np.float32(number))) if register.type == "float32" else number
    return float(f"{register.scale * number + register.offset:.15g}")  # 3 × 0.1 must not exceed a limit of 0.3


class ModbusSource:
    def __init__(self, settings: ModbusSettings) -> None:
        self._settings = settings
        self._client = ModbusTcpClient(settings.host, port=settings.port, timeout=settings.timeout_seconds, retries=0)
        self.tag_errors: dict[str, str] = {}

    def connect(self) -> None:
        with report_source_errors(self._settings.address):
            if not self._client.connect():
                raise ConnectionRefusedError

    def close(self) -> None:
        self._client.close()

    def fetch_samples(self, start_times: Mapping[str, datetime], now: datetime) -> Iterator[Samples]:
        yield self.read_latest(now)

    def read_latest(self, now: datetime) -> Samples:
        """A silent device behind a gateway makes only its own tags bad, unless no device answers."""
        samples, silent_ids, self.tag_errors = {}, set(), {}
        with report_source_errors(self._settings.address):
            for column, register in self._settings.tags.items():
                value, device_id = math.nan, self._get_device_id(register)
                try:
                    if device_id not in silent_ids:
                        words = self._read_words(register.table, register.address, register.count, device_id)
                        value = float(words[0]) if register.is_bit else decode_registers(words, register)
                except _RejectedRequestError as error:
                    self.tag_errors[column] = str(error)
                except ModbusIOException:
                    silent_ids.add(device_id)
                if device_id in silent_ids:
                    self.tag_errors[column] = _("device_id={device_id} did not answer.").format(device_id=device_id)
                samples[column] = create_series([now], [value])
            if silent_ids and silent_ids == set(map(self._get_device_id, self._settings.tags.values())):
                raise TimeoutError
        return samples

    def _get_device_id(self, register: Register) -> int:
        return self._settings.device_id if register.device_id is None else register.device_id

    def _read_words(self, table: str, address: int, count: int, device_id: int) -> Sequence[int]:
        client = self._client
        read_table = {
            "coil": client.read_coils,
            "discrete": client.read_discrete_inputs,
            "holding": client.read_holding_registers,
            "input": client.read_input_registers,
        }[table]
        response = read_table(address, count=count, device_id=device_id)
        words = (
            [] if response.isError() else getattr(response, "registers" if table in ("holding", "input") else "bits")
        )
        if len(words) < count:
            message = _("The device rejected the request for address {address} (Modbus exception {code}).")
            raise _RejectedRequestError(message.format(address=address, code=getattr(response, "exception_code", 0)))
        return words[:count]

    def browse_tags(self, parent: str = "") -> list[TagEntry]:
        """Modbus has no directory, so branches are address ranges, TABLE:START:SIZE, and tags are TABLE:ADDRESS."""
        if not parent:
            tables = {"holding": _("Holding registers"), "input": _("Input registers")}
            return [TagEntry(name, f"{table}:0:100000", "", True, False) for table, name in tables.items()]
        table, start, size = (fields := parent.split(":"))[0], int(fields[1]), int(fields[2])
        stop = min(start + size, _ADDRESS_COUNT)
        if size > _BROWSE_BLOCK_SIZE:
            step = 1000 if size > 1000 else _BROWSE_BLOCK_SIZE
            return [
                TagEntry(f"{first}–{min(first + step, stop) - 1}", f"{table}:{first}:{step}", "", True, False)
                for first in range(start, stop, step)
            ]
        with report_source_errors(self._settings.address):
            words = self._scan_block(table, start, min(stop + 1, _ADDRESS_COUNT))
        return [
            TagEntry(str(address), f"{table}:{address}", _describe_words(words[address], words.get(address + 1)))
            for address in words
            if address < stop
        ]

    def _scan_block(self, table: str, start: int, stop: int) -> dict[int, int]:
        """Return the readable registers by address, bisecting a range that the device rejects."""
        try:
            return dict(enumerate(self._read_words(table, start, stop - start, self._settings.device_id), start))
        except _RejectedRequestError:
            if stop - start == 1:
                return {}
        middle = (start + stop) // 2
        return self._scan_block(table, start, middle) | self._scan_block(table, middle, stop)


def _describe_words(word: int, next_word: int | None) -> str:
    if next_word is None:
        return f"uint16 {word}"
    big, little = (decode_registers([word, next_word], Register(0, "float32", order)) for order in ("big", "little"))
    return f"float32 big {big:.5g}, little {little:.5g}; uint16 {word}"
