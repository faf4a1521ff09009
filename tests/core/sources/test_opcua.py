"""The OPC UA source against a real server, which records the services that it is asked for."""

import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from asyncua import Server, ua
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.uaprocessor import UaProcessor
from asyncua.sync import ThreadLoop

from hydrogui.core.errors import InputError
from hydrogui.core.sources import (
    LiveFeed,
    OpcUaSettings,
    UntrustedCertificateError,
    browse_source,
    check_source,
    opcua,
    save_password,
    trust_certificate,
)
from hydrogui.core.sources.certificates import ensure_client_certificate
from hydrogui.core.tables.logs import LogLayout
from hydrogui.core.timeseries import Quality
from hydrogui.storage.source_file import write_source
from tests.core.sources.servers import find_free_port

PASSWORD = "p@ss-词"
TAGS = {"raw": "ns=2;s=Raw", "dose": "nsu=urn:test;s=Dose"}
LAYOUT = LogLayout("time", columns=tuple(TAGS), forward_filled=("dose",))
READ_ONLY_SERVICES = {"GetEndpoints", "CreateSession", "ActivateSession", "CloseSession", "CloseSecureChannel"}
READ_ONLY_SERVICES |= {"Read", "HistoryRead", "Browse"}


class PasswordChecker:
    def get_user(self, iserver, username=None, password=None, certificate=None):
        return User(UserRole.User) if username is None or password == PASSWORD else None


async def start_server(url):
    server = Server(user_manager=PasswordChecker())
    await server.init()
    certificate_path, key_path, uri = ensure_client_certificate()
    await server.set_application_uri(uri)
    await server.load_certificate(certificate_path)
    await server.load_private_key(key_path)
    server.set_endpoint(url)
    policies = ua.SecurityPolicyType
    server.set_security_policy([policies.NoSecurity, policies.Basic256Sha256_SignAndEncrypt])
    await server.register_namespace("urn:test")
    plant = await server.nodes.objects.add_object(2, "Plant")
    for name in ("Raw", "Dose", "Logged"):
        node = await plant.add_variable_with_id(
            ua.NodeId(name, 2), ua.QualifiedName(name, 2), ua.Variant(1.0, ua.VariantType.Float)
        )
        await node.set_writable()
    await node.set_attr_bit(ua.AttributeIds.AccessLevel, ua.AccessLevel.HistoryRead)
    await server.iserver.history_manager.storage.new_historized_node(node.nodeid, None)
    await server.start()
    return server


def create_value(number, time, status="Good", server_time=None, info_bits=0):
    code = ua.StatusCode(getattr(ua.StatusCodes, status) | info_bits)
    times = (time.astimezone(UTC), (server_time or time).astimezone(UTC))
    return ua.DataValue(ua.Variant(number, ua.VariantType.Float), code, *times)


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    url, services, process_message = f"opc.tcp://127.0.0.1:{find_free_port()}/", set(), UaProcessor._process_message

    def record_service(processor, type_id, *arguments):
        services.add(ua.ObjectIdNames[type_id.Identifier].partition("Request")[0])
        return process_message(processor, type_id, *arguments)

    def set_value(name, *arguments, **keywords):
        loop.post(server.write_attribute_value(ua.NodeId(name, 2), create_value(*arguments, **keywords)))

    with pytest.MonkeyPatch.context() as patch, ThreadLoop() as loop:
        patch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("server")))
        patch.setattr(UaProcessor, "_process_message", record_service)
        server = loop.post(start_server(url))
        settings = OpcUaSettings(url=url, security="none", tags=TAGS)
        yield SimpleNamespace(settings=settings, set_value=set_value, services=services, server=server, loop=loop)
        loop.post(server.stop())


@pytest.fixture(autouse=True)
def _assert_read_only(plant):
    yield
    assert plant.services <= READ_ONLY_SERVICES


@pytest.fixture
def now():
    return datetime.now().replace(microsecond=0)


@pytest.mark.parametrize(
    ("number", "status", "expected"),
    [
        (0.3, "Good", (0.3, Quality.GOOD)),
        (2.5, "UncertainSensorNotAccurate", (2.5, Quality.UNCERTAIN)),
        (2.5, "UncertainLastUsableValue", (np.nan, Quality.BAD)),
        (2.5, "BadSensorFailure", (np.nan, Quality.BAD)),
        (np.nan, "Good", (np.nan, Quality.BAD)),
    ],
)
def test_status_codes_give_the_quality(plant, now, number, status, expected):
    plant.set_value("Raw", number, now, status)
    check = check_source(plant.settings)
    np.testing.assert_equal(check.readings["raw"][1:3], expected)
    assert ("raw" in check.warnings) == (expected[1] == Quality.BAD)
    assert "Read" in plant.services


def test_the_high_limit_bit_marks_a_lower_bound(plant, now):
    plant.set_value("Raw", 100.0, now, "UncertainEngineeringUnitsExceeded", info_bits=0x0600)
    assert check_source(plant.settings).readings["raw"] == (now, 100, Quality.UNCERTAIN, True)


def test_check_source_writes_local_times_and_empty_bad_values(plant, china_time_zone, command, tmp_path):
    plant.set_value("Raw", 12.5, datetime(2026, 3, 14, 1, tzinfo=UTC))
    write_source(tmp_path / "source.toml", replace(plant.settings, tags={"raw": TAGS["raw"], "other": "ns=2;s=None"}))
    status, output, _error = command("dosing", "check-source", tmp_path / "source.toml", "-o", tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert (status, lines[:2]) == (0, ["tag,time,value,quality", "raw,2026-03-14 09:00:00,12.5,good"])
    assert lines[2].endswith(",,bad") and "other: BadNodeIdUnknown" in output


def test_an_unchanged_value_is_current_only_if_the_server_confirms_it(plant, now):
    changed = now - timedelta(days=30)
    plant.set_value("Raw", 5.0, changed)
    plant.set_value("Dose", 20.0, changed)
    with LiveFeed(plant.settings, LAYOUT) as feed:
        feed.poll(now), feed.poll(now)
        assert [series.get_latest().time for series in feed.get_samples().values()] == [changed, now]
        plant.set_value("Raw", 5.0, changed, server_time=now)
        feed.poll(now)
        assert [values[-1] for values in feed.build_log().columns.values()] == [5, 20]


@pytest.mark.parametrize("max_response_size", [7, 10_000])  # with and without continuation points
def test_history_is_backfilled_in_pages(plant, now, monkeypatch, max_response_size):
    storage, times = plant.server.iserver.history_manager.storage, [now - timedelta(hours=h) for h in range(50, 0, -1)]
    monkeypatch.setattr(opcua, "_HISTORY_PAGE_SIZE", 20)
    monkeypatch.setattr(storage, "max_history_data_response_size", max_response_size)
    values = [
        create_value(float(index), time, "Good" if index % 9 else "BadOutOfService") for index, time in enumerate(times)
    ]
    storage._datachanges[ua.NodeId("Logged", 2)] = values
    plant.set_value("Logged", 50.0, now)
    with LiveFeed(replace(plant.settings, tags=TAGS | {"raw": "ns=2;s=Logged"}), LAYOUT) as feed:
        assert feed.poll(now).is_connected
        series = feed.get_samples(times[0])["raw"]
    np.testing.assert_equal(series.values, np.where(np.arange(51) % 9, np.arange(51), np.nan))


def test_the_default_encrypts_once_the_certificate_is_confirmed(plant, command, tmp_path):
    settings = OpcUaSettings(url=plant.settings.url, tags=TAGS)
    write_source(path := tmp_path / "source.toml", settings)
    plant.services.clear()
    with pytest.raises(UntrustedCertificateError, match="not been confirmed") as caught:
        check_source(settings)
    fingerprint = pickle.loads(pickle.dumps(caught.value)).fingerprint
    status, _output, error = command("dosing", "check-source", path, "--trust", "0" * 64)
    assert status == 2 and "has changed" in error and fingerprint in error
    assert "CreateSession" not in plant.services
    assert command("dosing", "check-source", path, "--trust", fingerprint.upper())[0] == 0
    source = opcua.OpcUaSource(settings)
    source.connect()
    assert source._client.security_policy.Mode == ua.MessageSecurityMode.SignAndEncrypt
    source.close()
    with pytest.raises(InputError, match="does not offer"):
        check_source(replace(settings, security="sign"))


def test_the_password_comes_from_the_keyring(plant):
    settings = OpcUaSettings(url=plant.settings.url, username="operator", tags=TAGS)
    with pytest.raises(UntrustedCertificateError) as caught:
        check_source(settings)
    trust_certificate(settings.endpoint, caught.value.fingerprint)
    with pytest.raises(InputError, match="rejected the login"):
        check_source(settings, password="incorrect")
    save_password(settings, PASSWORD)
    assert check_source(settings).readings.keys() == TAGS.keys()


def test_browsing_lists_branches_and_variables(plant, now):
    plant.set_value("Raw", 7.5, now)
    (branch,) = browse_source(plant.settings)
    entry = browse_source(plant.settings, branch.tag)[0]
    assert (branch.name, branch.is_branch, branch.is_selectable) == ("Plant", True, False)
    assert (entry.tag, entry.value, entry.is_selectable) == ("ns=2;s=Raw", "7.5", True)


def test_a_malformed_node_id_and_a_silent_server_are_reported(plant, silent_port):
    with pytest.raises(InputError, match=r"tags\.raw"):
        check_source(replace(plant.settings, tags={"raw": "Raw"}))
    with pytest.raises(InputError, match="timeout"):
        check_source(replace(plant.settings, url=f"opc.tcp://127.0.0.1:{silent_port}/", timeout_seconds=1))
