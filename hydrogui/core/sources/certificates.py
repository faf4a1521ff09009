"""OPC UA certificates: this installation's own, and the fingerprints of the servers that the user has confirmed."""

import hashlib
import re
import socket
from pathlib import Path

lazy from asyncua.crypto import cert_gen
lazy from cryptography import x509
lazy from cryptography.hazmat.primitives import serialization

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _

_VALIDITY_DAYS = 20 * 365  # a renewed certificate would have to be approved on the server again


class UntrustedCertificateError(InputError):
    def __init__(self, summary: str, endpoint: str, fingerprint: str) -> None:
        super().__init__(summary, endpoint, fingerprint)
        self.summary, self.endpoint, self.fingerprint = summary, endpoint, fingerprint

    def __str__(self) -> str:
        message = _(
            "{summary} If the server's own settings show the same fingerprint, confirm it with Test connection in the "
            "source form, or with `hydrogui dosing check-source SOURCE.toml --trust FINGERPRINT`."
        )
        return message.format(summary=self.summary)


def _get_fingerprint_path(endpoint: str) -> Path:
    return ensure_user_directory("certificates", "servers") / f"{re.sub(r'[^\w.-]', '_', endpoint)}.sha256"


def trust_certificate(endpoint: str, fingerprint: str) -> None:
    """Accept only the certificate with the SHA-256 `fingerprint` from the server at `endpoint` (HOST:PORT)."""
    if not re.fullmatch(r"[\da-f]{64}", digits := re.sub(r"[\s:]", "", fingerprint).lower()):
        raise InputError(
            _("“{value}” is not a SHA-256 fingerprint of 64 hexadecimal digits.").format(value=fingerprint)
        )
    with write_atomically(_get_fingerprint_path(endpoint)) as temporary_path:
        temporary_path.write_text(digits, encoding="ascii")


def verify_certificate(endpoint: str, certificate: x509.Certificate) -> None:
    """Raise `UntrustedCertificateError` unless the user has confirmed `certificate` for `endpoint`."""
    encoded, path = certificate.public_bytes(serialization.Encoding.DER), _get_fingerprint_path(endpoint)
    fingerprint = hashlib.sha256(encoded).hexdigest()
    if not path.exists():
        message = _("The certificate of {server} has not been confirmed yet.")
    elif path.read_text(encoding="ascii", errors="replace").strip() != fingerprint:
        message = _("The certificate of {server} has changed since it was confirmed. This may be another server.")
    else:
        return
    details = _(
        "Subject: {subject}. Valid until {date}. SHA-1 thumbprint: {sha1}. SHA-256 fingerprint: {sha256}."
    ).format(
        subject=certificate.subject.rfc4514_string(),
        date=certificate.not_valid_after_utc.date(),
        sha1=hashlib.sha1(encoded, usedforsecurity=False).hexdigest(),  # which most servers display
        sha256=fingerprint,
    )
    raise UntrustedCertificateError(f"{message.format(server=endpoint)} {details}", endpoint, fingerprint)


def get_client_certificate_path() -> Path:
    return ensure_user_directory("certificates") / "hydrogui.der"


def ensure_client_certificate() -> tuple[Path, Path, str]:
    """Return the paths of this installation's certificate and private key, and the application URI that it names."""
    certificate_path = get_client_certificate_path()
    key_path = certificate_path.with_suffix(".pem")
    if not (certificate_path.exists() and key_path.exists()):
        key, host = cert_gen.generate_private_key(), socket.gethostname().encode("idna").decode()
        names = [x509.UniformResourceIdentifier(f"urn:{host}:hydrogui"), x509.DNSName(host)]
        usages = [x509.ExtendedKeyUsageOID.CLIENT_AUTH, x509.ExtendedKeyUsageOID.SERVER_AUTH]
        created = cert_gen.generate_self_signed_app_certificate(key, "hydrogui", {}, names, usages, _VALIDITY_DAYS)
        with write_atomically(key_path) as temporary_path:
            temporary_path.chmod(0o600)
            temporary_path.write_bytes(cert_gen.dump_private_key_as_pem(key))
        with write_atomically(certificate_path) as temporary_path:
            temporary_path.write_bytes(created.public_bytes(serialization.Encoding.DER))
    extensions = x509.load_der_x509_certificate(certificate_path.read_bytes()).extensions
    alternative_names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return certificate_path, key_path, alternative_names.get_values_for_type(x509.UniformResourceIdentifier)[0]
