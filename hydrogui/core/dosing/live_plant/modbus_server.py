"""Serve readings as read-only Modbus registers: one big-endian float32 per column, from address 0."""

import logging
import struct
from collections.abc import Sequence

from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from hydrogui.core.sources import ModbusSettings, Register
from hydrogui.core.timeseries import Samples

logging.getLogger("pymodbus").addHandler(logging.NullHandler())


class ModbusServer:
    _server: ModbusTcpServer

    def __init__(self, columns: Sequence[str]) -> None:
        self._values = dict.fromkeys(columns, float("nan"))

    async def start(self, host: str, port: int) -> ModbusSettings:
        block = SimData(0, count=2 * len(self._values), datatype=DataType.REGISTERS, readonly=True)
        self._server = ModbusTcpServer(SimDevice(0, block, action=self._fill_registers), address=(host, port))
        await self._server.serve_forever(background=True)
        tags = {column: Register(2 * index, "float32") for index, column in enumerate(self._values)}
        return ModbusSettings(host=host, port=port, tags=tags)

    async def _fill_registers(
        self, function_code: int, start: int, address: int, count: int, registers: list[int], written: object
    ) -> None:
        data = struct.pack(f">{len(self._values)}f", *self._values.values())
        registers[: len(data) // 2] = struct.unpack(f">{len(data) // 2}H", data)

    async def publish(self, samples: Samples) -> None:
        self._values |= {column: float(series.values[-1]) for column, series in samples.items()}

    async def stop(self) -> None:
        await self._server.shutdown()
