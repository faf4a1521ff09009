"""The settings of a live source, as in SOURCE.toml. They contain no password."""

import hashlib
import math
import re
import zoneinfo
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote, urlsplit

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

SECURITY_MODES = ("sign-and-encrypt", "sign", "none")
REGISTER_TABLES = ("holding", "input", "coil", "discrete")
REGISTER_FORMATS = {
    "uint16": "H",
    "int16": "h",
    "uint32": "I",
    "int32": "i",
    "float32": "f",
    "uint64": "Q",
    "int64": "q",
    "float64": "d",
}  # by type, the `struct` format
BYTE_ORDERS = ("big", "little")
MAX_TAG_COUNT = 200

# A password in the user information of a URL, or in a query parameter or ODBC connection string.
_PASSWORD_IN_URL = re.compile(
    r"(?:^|://)[^/:]*:(?!//).*@|(?:pwd|pass(?:word|wd)?|secret|token)\s*=", re.IGNORECASE | re.DOTALL
)
_SQLITE_PATH = re.compile(r"sqlite[+\w]*:///")

type SourceSettings = FileSettings | OpcUaSettings | ModbusSettings | SqlSettings


def _validate_choice(key: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        message = _("{option} cannot be {value}; it is one of {choices}.")
        raise InputError(message.format(option=key, value=value, choices=", ".join(choices)))


def _validate_range(key: str, value: float, low: int, high: int) -> None:
    if not low <= value <= high:
        message = _("{key} must be between {low} and {high}, not {value}.")
        raise InputError(message.format(key=key, low=low, high=high, value=value))


def _reject_password(url: str) -> None:
    """The message omits `url`, because messages are displayed and logged."""
    if not _SQLITE_PATH.match(url) and (_PASSWORD_IN_URL.search(url) or _PASSWORD_IN_URL.search(unquote(url))):
        message = _(
            "url contains a password. Remove it, and store the password in the system keyring with the source form "
            "or with `hydrogui dosing check-source --set-password`."
        )
        raise InputError(message)


def _validate_time_zone(name: str) -> None:
    try:
        if name:
            zoneinfo.ZoneInfo(name)
    except KeyError, ValueError, OSError:
        message = _('timezone={name} is not a time zone. Use a name such as "UTC" or "Asia/Shanghai".')
        raise InputError(message.format(name=name)) from None


@dataclass(frozen=True, kw_only=True)
class _CommonSettings:
    interval_seconds: int = 10  # between polls
    timeout_seconds: int = 5  # of each request
    store: str = ""  # the path of the sample store; empty for the default

    def __post_init__(self) -> None:
        _validate_range("interval (s)", self.interval_seconds, 1, 3600)
        _validate_range("timeout (s)", self.timeout_seconds, 1, 600)
        _validate_range("[tags]", len(tags := vars(self)["tags"]), 0, MAX_TAG_COUNT)
        if empty_columns := [column for column, tag in tags.items() if not tag]:
            raise InputError(_("The tag of {column} is empty.").format(column=empty_columns[0]))


@dataclass(frozen=True, kw_only=True)
class FileSettings(_CommonSettings):
    kind: ClassVar[str] = "file"
    path: str  # may contain wildcards
    timezone: str = ""  # of the times in the file; empty for this computer's
    tags: dict[str, str] = field(default_factory=dict)  # the headers that differ from the plant's column names

    def __post_init__(self) -> None:
        super().__post_init__()
        _validate_time_zone(self.timezone)
        if not self.path:
            raise InputError(_("The key {key} is missing.").format(key="path"))

    @property
    def address(self) -> str:
        return self.path


@dataclass(frozen=True, kw_only=True)
class OpcUaSettings(_CommonSettings):
    kind: ClassVar[str] = "opcua"
    url: str
    security: str = SECURITY_MODES[0]
    username: str = ""  # empty for an anonymous session
    tags: dict[str, str] = field(default_factory=dict)  # node IDs

    def __post_init__(self) -> None:
        super().__post_init__()
        _reject_password(self.url)
        _validate_choice("security", self.security, SECURITY_MODES)
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme == "opc.tcp" and bool(parts.hostname) and parts.port != 0 and not parts.username
        except ValueError:
            is_valid = False
        if not is_valid:
            raise InputError(_("url must have the form opc.tcp://HOST:PORT/, not “{url}”.").format(url=self.url))
        if self.username and self.security == "none":
            raise InputError(_('username cannot be used with security = "none", which would expose the password.'))

    @property
    def address(self) -> str:
        return self.url

    @property
    def endpoint(self) -> str:
        """HOST:PORT, with the protocol's default port."""
        parts = urlsplit(self.url)
        return parts.netloc.lower() + ("" if parts.port else ":4840")


@dataclass(frozen=True)
class Register:
    """A Modbus value. The reading is `scale` × the decoded number + `offset`."""

    address: int  # zero-based
    type: str = "uint16"
    word_order: str = "big"
    byte_order: str = "big"  # within each register
    table: str = "holding"
    scale: float = 1.0
    offset: float = 0.0
    device_id: int | None = None  # None for the source's

    def __post_init__(self) -> None:
        _validate_choice("type", self.type, REGISTER_FORMATS)
        _validate_choice("word_order", self.word_order, BYTE_ORDERS)
        _validate_choice("byte_order", self.byte_order, BYTE_ORDERS)
        _validate_choice("table", self.table, REGISTER_TABLES)
        _validate_range("address", self.address, 0, 2**16 - self.count)
        _validate_range("device_id", self.device_id or 0, 0, 255)
        if not self.scale or not math.isfinite(self.scale + self.offset):
            message = _("scale={scale} and offset={offset} must be finite, and scale must not be 0.")
            raise InputError(message.format(scale=self.scale, offset=self.offset))

    @property
    def is_bit(self) -> bool:
        return self.table in ("coil", "discrete")

    @property
    def count(self) -> int:
        """The number of registers or bits."""
        return 1 if self.is_bit else int(self.type[-2:]) // 16


@dataclass(frozen=True, kw_only=True)
class ModbusSettings(_CommonSettings):
    kind: ClassVar[str] = "modbus"
    host: str
    port: int = 502
    device_id: int = 1
    tags: dict[str, Register] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        _validate_range("port", self.port, 1, 65535)
        _validate_range("device_id", self.device_id, 0, 255)
        if not re.fullmatch(r"[\w.-]+|[\da-fA-F.]*:[\da-fA-F.]*:[\w:.%]*", self.host):
            raise InputError(_("host must be a host name or an IP address, not “{host}”.").format(host=self.host))

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"


@dataclass(frozen=True, kw_only=True)
class SqlSettings(_CommonSettings):
    kind: ClassVar[str] = "sql"
    url: str  # a SQLAlchemy URL
    table: str = ""  # a table or view; empty only for browsing, like `time`
    schema: str = ""
    time: str = ""
    tag: str = ""  # with `value`: the columns of a long table
    value: str = ""
    quality: str = ""
    good_quality: tuple[str, ...] = ()  # the codes of good readings; empty to infer the convention
    timezone: str = ""  # of the times without an offset; empty for this computer's
    tags: dict[str, str] = field(default_factory=dict)  # tag names, or the columns of a wide table

    def __post_init__(self) -> None:
        super().__post_init__()
        _reject_password(self.url)
        _validate_time_zone(self.timezone)
        if not re.match(r"[\w+]+://", self.url):
            raise InputError(_("url must be a database URL, such as postgresql://USER@HOST/DATABASE."))
        if bool(self.tag) != bool(self.value):
            raise InputError(_("A long-format log (one reading per row) needs both a tag column and a value column."))

    @property
    def address(self) -> str:
        return self.url


def validate_tags(settings: SourceSettings, columns: Collection[str]) -> None:
    """Raise `InputError` unless each of `columns` has a tag. A file's headers default to the column names."""
    if not isinstance(settings, FileSettings) and (missing := [name for name in columns if name not in settings.tags]):
        raise InputError(_("[tags] lacks these columns of the plant: {columns}.").format(columns=", ".join(missing)))


def get_store_path(settings: SourceSettings) -> Path:
    """The default depends on the tags, so that samples from a wrongly mapped tag never mix with corrected ones."""
    if settings.store:
        return Path(settings.store)
    ignored_keys = ("interval_seconds", "timeout_seconds", "security", "username", "tags")
    identity = [item for item in vars(settings).items() if item[0] not in ignored_keys] + sorted(settings.tags.items())
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    return ensure_user_directory("samples") / f"{settings.kind}-{digest}.sqlite"


SETTINGS_CLASSES: dict[str, type[SourceSettings]] = {
    settings_class.kind: settings_class for settings_class in (OpcUaSettings, ModbusSettings, SqlSettings, FileSettings)
}
