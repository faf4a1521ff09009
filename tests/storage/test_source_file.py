import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keyring.backends import null

from hydrogui.core.errors import InputError
from hydrogui.core.sources import (
    REGISTER_FORMATS,
    ModbusSettings,
    OpcUaSettings,
    Register,
    SqlSettings,
    get_store_path,
    save_password,
)
from hydrogui.storage.source_file import read_source, write_source

NAMES = st.text(min_size=1, max_size=8)
TAGS = st.dictionaries(NAMES, NAMES, min_size=1, max_size=3)
REGISTERS = st.builds(
    Register, st.integers(0, 65000), st.sampled_from(list(REGISTER_FORMATS)), scale=st.floats(0.01, 9)
)
SETTINGS = st.one_of(
    st.builds(OpcUaSettings, url=st.just("opc.tcp://127.0.0.1/"), tags=TAGS, interval_seconds=st.integers(1, 3600)),
    st.builds(
        ModbusSettings, host=st.just("127.0.0.1"), tags=st.dictionaries(NAMES, REGISTERS, min_size=1, max_size=3)
    ),
    st.builds(
        SqlSettings,
        url=st.just("mssql://a@127.0.0.1/b"),
        table=NAMES,
        time=NAMES,
        tags=TAGS,
        good_quality=st.tuples(NAMES),
    ),
)
OPC_UA = 'kind = "opcua"\ntags = { raw = "i=1" }\n'
SQL = 'kind = "sql"\ntable = "t"\ntime = "ts"\ntags = { raw = "a" }\n'
MODBUS = 'kind = "modbus"\nhost = "127.0.0.1"\n'


@given(SETTINGS)
def test_settings_round_trip(tmp_path, settings):
    write_source(tmp_path / "source.toml", settings)
    assert read_source(tmp_path / "source.toml") == settings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('kind = "mqtt"', "kind must be one of"),
        (OPC_UA + 'url = "http://127.0.0.1"', "opc.tcp://HOST:PORT"),
        (OPC_UA + 'url = "opc.tcp://127.0.0.1"\nsecurty = "none"', "Did you mean security"),
        (OPC_UA + 'url = "opc.tcp://127.0.0.1"\nsecurity = "none"\nusername = "a"', "expose the password"),
        (OPC_UA + 'url = "opc.tcp://a:hunter2@127.0.0.1"', "keyring"),
        (OPC_UA + 'url = "a:hunter2@127.0.0.1"', "keyring"),
        (SQL + 'url = "postgresql://a:hunter2@127.0.0.1/b"', "keyring"),
        (SQL + 'url = "postgresql://a:hunter2/x@y@127.0.0.1/b"', "keyring"),
        (SQL + 'url = "postgresql://a@127.0.0.1/b?password=hunter2"', "keyring"),
        (SQL + 'url = "mssql:///?odbc_connect=DSN%3Dx%3BPWD%3Dhunter2"', "keyring"),
        (SQL + 'url = "sqlite:///a.db"\npassword = "hunter2"', "keyring"),
        (SQL + 'url = "sqlite:///a.db"\ntimezone = "Beijing"', "not a time zone"),
        (MODBUS + 'tags.raw = { address = 65535, type = "float32" }', "tags.raw: address"),
        (MODBUS + "tags.raw = { address = 1.5 }", "tags.raw.address must be a whole number"),
        (MODBUS + 'tags.raw = { address = 1, wordorder = "big" }', "Did you mean word_order"),
        (MODBUS + "[tags]", "empty"),
    ],
)
def test_invalid_files_are_rejected_without_echoing_a_password(tmp_path, text, expected):
    (path := tmp_path / "source.toml").write_text(text)
    with pytest.raises(InputError, match=expected) as caught:
        read_source(path)
    assert "hunter2" not in str(caught.value)


def test_relative_paths_are_resolved_against_the_file(tmp_path):
    (path := tmp_path / "source.toml").write_text(SQL + 'url = "sqlite:///history.db"\nstore = "samples.sqlite"')
    settings = read_source(path)
    assert settings.url == f"sqlite:///{tmp_path.as_posix()}/history.db"
    assert get_store_path(settings) == tmp_path / "samples.sqlite"


def test_a_password_is_not_saved_without_a_secure_keyring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", null.Keyring())
    with pytest.raises(InputError, match="no secure keyring"):
        save_password(OpcUaSettings(url="opc.tcp://127.0.0.1", username="operator"), "hunter2")
