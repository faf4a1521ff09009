"""The Modbus source against a real server, which records the function codes that it receives."""

import struct
from dataclasses import replace

import numpy as np
import pytest
from asyncua.sync import ThreadLoop
from hypothesis import given
from hypothesis import strategies as st
from pymodbus.client import ModbusTcpClient
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from hydrogui.core.errors import InputError
from hydrogui.core.sources import ModbusSettings, Register, browse_source, check_source
from hydrogui.core.sources.modbus import decode_registers
from hydrogui.core.timeseries import Quality
from tests.core.sources.servers import find_free_port

HIGH, LOW = struct.unpack(">2H", struct.pack(">f", 12.3))
HOLDING_REGISTERS = [HIGH, LOW, LOW, HIGH, 0xFFFD, 3, 0x7FC0, 0, 32767]


@pytest.fixture(scope="module")
def settings():
    port, function_codes = find_free_port(), set()

    def record_pdu(is_sending, pdu):
        function_codes.update([] if is_sending else [pdu.function_code])
        return pdu

    async def start_server():
        bits = [[SimData(0, values=[False, True] * 8, datatype=DataType.BITS)] for _table in range(2)]
        words = [[SimData(10, values=values, datatype=DataType.REGISTERS)] for values in (HOLDING_REGISTERS, [77])]
        device = SimDevice(1, (*bits, *words))
        server = ModbusTcpServer(device, address=("127.0.0.1", port), trace_pdu=record_pdu, ignore_missing_devices=True)
        await server.serve_forever(background=True)
        return server

    with ThreadLoop() as loop:
        server = loop.post(start_server())
        yield ModbusSettings(host="127.0.0.1", port=port)
        loop.post(server.shutdown())
    assert function_codes and function_codes <= {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("register", "expected"),
    [
        (Register(10, "float32"), 12.3),
        (Register(12, "float32", "little"), 12.3),
        (Register(14, "int16", offset=10), 7),
        (Register(15, scale=0.1), 0.3),
        (Register(15, byte_order="little"), 768),
        (Register(10, table="input"), 77),
        (Register(1, table="coil"), 1),
        (Register(2, table="discrete"), 0),
        (Register(16, "float32"), np.nan),
        (Register(18, "int16"), np.nan),  # the sentinel 32767
        (Register(500), np.nan),
    ],
)
def test_registers_are_decoded(settings, register, expected):
    sample = check_source(replace(settings, tags={"raw": register})).readings["raw"]
    np.testing.assert_equal(sample[1:3], (expected, Quality.BAD if np.isnan(expected) else Quality.GOOD))


@given(st.data(), st.sampled_from(["int16", "uint32", "int32", "float64"]), st.sampled_from(["big", "little"]))
def test_decoding_inverts_the_encoder_of_pymodbus(data, register_type, word_order):
    number = data.draw(st.integers(0 if register_type == "uint32" else -(2**15), 2**15 - 1))
    words = ModbusTcpClient.convert_to_registers(number, ModbusTcpClient.DATATYPE[register_type.upper()], word_order)
    assert decode_registers(words, Register(0, register_type, word_order)) == number


def test_a_missing_device_makes_only_its_tags_bad(settings):
    tags = {"missing": Register(15, device_id=9), "present": Register(15)}
    check = check_source(replace(settings, tags=tags, timeout_seconds=1))
    assert [sample.quality for sample in check.readings.values()] == [Quality.BAD, Quality.GOOD]
    assert check.warnings.keys() == {"missing"}


def test_a_silent_server_is_a_lost_connection(silent_port):
    with pytest.raises(InputError, match="timeout"):
        check_source(ModbusSettings(host="127.0.0.1", port=silent_port, timeout_seconds=1, tags={"raw": Register(0)}))


def test_browsing_finds_the_readable_registers(settings):
    parent = ""
    for _level in range(3):
        parent = browse_source(settings, parent)[0].tag
    entries = browse_source(settings, parent)
    assert [entry.tag for entry in entries] == [f"holding:{address}" for address in range(10, 19)]
    assert "big 12.3," in entries[0].value and "little 12.3;" in entries[2].value
