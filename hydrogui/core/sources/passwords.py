"""Passwords of live sources, which are kept only in the system keyring."""

lazy import keyring
lazy import keyring.errors

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.settings import OpcUaSettings, SourceSettings, SqlSettings

_SERVICE = "hydrogui"
_MIN_SECURE_PRIORITY = 1  # keyring ranks backends that store plain text, or nothing, below this


def get_account(settings: SourceSettings) -> str:
    """Return the keyring account, or "" without a user name. It includes the server, so no other gets the password."""
    if isinstance(settings, OpcUaSettings) and settings.username:
        return f"opc.tcp://{settings.username}@{settings.endpoint}"
    if isinstance(settings, SqlSettings) and "@" in settings.url and not settings.url.startswith("sqlite"):
        return settings.url
    return ""


def load_password(settings: SourceSettings) -> str:
    """Return "" if none is stored, or if the system has no keyring."""
    if not (account := get_account(settings)):
        return ""
    try:
        return keyring.get_password(_SERVICE, account) or ""
    except keyring.errors.NoKeyringError:
        return ""
    except Exception as error:  # backends also raise their platform's exceptions
        raise InputError(_("The system keyring cannot be used: {cause}.").format(cause=type(error).__name__)) from None


def save_password(settings: SourceSettings, password: str) -> None:
    if not (account := get_account(settings)):
        raise InputError(_("A password needs a user name: username for OPC UA, or USER@ in a database URL."))
    try:
        if is_secure := keyring.get_keyring().priority >= _MIN_SECURE_PRIORITY:
            keyring.set_password(_SERVICE, account, password)
    except Exception as error:
        raise InputError(_("The system keyring cannot be used: {cause}.").format(cause=type(error).__name__)) from None
    if not is_secure:
        raise InputError(_("The password was not saved, because this system has no secure keyring."))
