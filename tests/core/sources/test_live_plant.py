"""The served sample plant, in this process and as a command whose process is killed and restarted."""

import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime, timedelta

import numpy as np
import pytest
from asyncua import ua
from asyncua.sync import Client
from pymodbus.client import ModbusTcpClient

from hydrogui.core.dosing import SimulationSettings
from hydrogui.core.dosing.live_plant import LivePlant
from hydrogui.core.errors import InputError
from hydrogui.core.sources import LiveFeed
from hydrogui.storage.source_file import read_source
from tests.core.sources.servers import find_free_port, wait_until

LAYOUT = SimulationSettings().describe_plant().to_log_layout()


@contextmanager
def run_simulator(protocol, port, path):
    arguments = ("dosing", "simulate", "--protocol", protocol, "--port", str(port), "-o", path)
    with subprocess.Popen([sys.executable, "-m", "hydrogui", *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "127.0.0.1" in process.stdout.readline()
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("protocol", ["opcua", "modbus"])
def test_the_feed_reconnects_to_a_killed_and_restarted_server(protocol, tmp_path):
    port, path = find_free_port(), tmp_path / "source.toml"
    with run_simulator(protocol, port, path):
        feed = LiveFeed(read_source(path), LAYOUT, step_count=48)
        assert feed.poll(datetime.now()).warnings == ()
        assert len(feed.build_log()) >= (48 if protocol == "opcua" else 1)
    with feed:
        status = feed.poll(datetime.now())
        assert not status.is_connected and str(port) in status.error
        last_time = feed.get_samples()["raw_ntu"].times[-1]
        with run_simulator(protocol, port, path):
            wait_until(
                lambda: feed.poll(datetime.now()).is_connected and feed.get_samples()["raw_ntu"].times[-1] > last_time
            )


def test_controls_change_the_water_and_the_protocol_cannot():
    with LivePlant("opcua", history_hours=30) as server, LiveFeed(server.settings, LAYOUT, step_count=24) as feed:

        def read_value(column):
            feed.poll(server.get_time())
            return feed.get_samples()[column].values[-1]

        calm_turbidity = read_value("raw_ntu")
        assert np.isfinite(list(feed.build_log().columns.values())).all() and read_value("out_ntu") < 1
        with (
            Client(server.settings.url) as client,
            pytest.raises(ua.UaStatusCodeError, match=r"BadUserAccessDenied|BadNotWritable"),
        ):
            client.get_node(ua.NodeId.from_string(server.settings.tags["pac"])).write_value(1.0)
        server.set_speed(3600)
        server.set_dose(33)
        wait_until(lambda: read_value("pac") == 33)
        server.start_storm(hours=1000)
        server.set_pump_failed(True)
        wait_until(lambda: read_value("raw_ntu") > 2 * calm_turbidity and read_value("out_ntu") > 1)
        assert read_value("pac") == 0 and server.get_time() > datetime.now() + timedelta(minutes=30)
        server.set_pump_failed(False)
        wait_until(lambda: read_value("pac") == 33)


def test_the_modbus_server_rejects_writes_and_a_used_port():
    with (
        LivePlant("modbus", history_hours=1) as server,
        ModbusTcpClient("127.0.0.1", port=server.settings.port) as client,
    ):
        assert client.write_register(0, 1).isError()
        with pytest.raises(InputError, match="Choose another port"):
            LivePlant("modbus", server.settings.port, history_hours=1).start()
