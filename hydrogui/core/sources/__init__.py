"""Read-only live sources: a growing file, OPC UA, Modbus TCP and SQL historians."""

lazy from hydrogui.core.sources.certificates import (
    UntrustedCertificateError,
    ensure_client_certificate,
    trust_certificate,
)
lazy from hydrogui.core.sources.connection import SourceCheck, browse_source, check_source, inspect_database
lazy from hydrogui.core.sources.feed import FeedStatus, LiveFeed
lazy from hydrogui.core.sources.passwords import save_password
lazy from hydrogui.core.sources.protocol import CLOCK_TOLERANCE, TagEntry
lazy from hydrogui.core.sources.settings import (
    BYTE_ORDERS,
    REGISTER_FORMATS,
    REGISTER_TABLES,
    SECURITY_MODES,
    SETTINGS_CLASSES,
    FileSettings,
    ModbusSettings,
    OpcUaSettings,
    Register,
    SourceSettings,
    SqlSettings,
    get_store_path,
    validate_tags,
)
lazy from hydrogui.core.sources.sql_connection import load_drivers
