"""Serve readings as read-only OPC UA variables with history."""

import logging
import math
from datetime import UTC, datetime

from asyncua import Server, ua
from asyncua.server.history import HistoryDict

from hydrogui.core.sources import OpcUaSettings
from hydrogui.core.timeseries import Samples

logging.getLogger("asyncua").addHandler(logging.NullHandler())

_NODE_NAMES = {
    "raw_ntu": "RawTurbidity",
    "temp_c": "RawTemperature",
    "raw_ph": "RawPH",
    "dissolved_o2": "DissolvedOxygen",
    "cod_mn": "PermanganateIndex",
    "ammonia": "Ammonia",
    "total_p": "TotalPhosphorus",
    "biotoxicity": "Biotoxicity",
    "flow": "Flow",
    "pac": "CoagulantDose",
    "out_ntu": "OutletTurbidity",
    "out_ph": "OutletPH",
    "out_cl2": "OutletChlorine",
}
_NAMESPACE_INDEX = 2  # the first that a server can register


def _create_data_value(time: datetime, value: float) -> ua.DataValue:
    status = ua.StatusCode(ua.UInt32(ua.StatusCodes.BadSensorFailure if math.isnan(value) else ua.StatusCodes.Good))
    timestamp = ua.DateTime.fromtimestamp(time.timestamp(), UTC)
    return ua.DataValue(ua.Variant(value, ua.VariantType.Double), status, timestamp, timestamp)


class _SampleHistory(HistoryDict):
    """Answers history requests from `samples`, which the plant keeps up to date."""

    def __init__(self, samples: Samples, columns_by_node: dict[ua.NodeId, str]) -> None:
        super().__init__()
        self._samples, self._columns_by_node = samples, columns_by_node

    async def read_node_history(
        self, node_id: ua.NodeId, start: datetime | None, end: datetime | None, nb_values: int
    ) -> tuple[list[ua.DataValue], datetime | None]:
        # A null timestamp is in 1601. A request without a start, or with its end first, is for the newest values first.
        first, last = (
            time.astimezone().replace(tzinfo=None) if time and time.year > 1970 else None for time in (start, end)
        )
        is_reversed = first is None or (last is not None and last < first)
        series = self._samples[self._columns_by_node[node_id]]
        series = series.select_period(*((last, first) if is_reversed and first else (first, last)))
        series = series.select(slice(None, None, -1 if is_reversed else 1)).select(slice(nb_values or None))
        return list(map(_create_data_value, series.times.tolist(), series.values.tolist(), strict=True)), None


class OpcUaServer:
    def __init__(self, history: Samples) -> None:
        self._server = Server()
        self._node_ids = {
            column: ua.NodeId(ua.String(_NODE_NAMES[column]), ua.Int16(_NAMESPACE_INDEX)) for column in history
        }
        self._history = _SampleHistory(history, {node_id: column for column, node_id in self._node_ids.items()})

    async def start(self, host: str, port: int) -> OpcUaSettings:
        server, url = self._server, f"opc.tcp://{host}:{port}/"
        server.iserver.history_manager.set_storage(self._history)
        await server.init()
        server.set_endpoint(url)
        server.set_server_name("hydrogui simulated plant")
        server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
        server.set_identity_tokens([ua.AnonymousIdentityToken])
        await server.register_namespace("urn:hydrogui:simulated-plant")
        plant = await server.nodes.objects.add_object(_NAMESPACE_INDEX, "Plant")
        for column, node_id in self._node_ids.items():
            name, value = (
                ua.QualifiedName(_NODE_NAMES[column], _NAMESPACE_INDEX),
                ua.Variant(0.0, ua.VariantType.Double),
            )
            node = await plant.add_variable_with_id(node_id, name, value)
            for attribute in (ua.AttributeIds.AccessLevel, ua.AttributeIds.UserAccessLevel):
                await node.set_attr_bit(attribute, ua.AccessLevel.HistoryRead)
        await server.start()
        tags = {column: node_id.to_string() for column, node_id in self._node_ids.items()}
        return OpcUaSettings(url=url, security="none", tags=tags)

    async def publish(self, samples: Samples) -> None:
        for column, series in samples.items():
            if sample := series.get_latest():
                await self._server.write_attribute_value(self._node_ids[column], _create_data_value(*sample[:2]))

    async def stop(self) -> None:
        await self._server.stop()
