"""Whether certificates are valid, and for how long."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509

from examiner_cli.diagnosis.findings import Finding

_NOTICE = timedelta(days=30)


def check_file(path: Path) -> Iterator[Finding]:
    """Of several certificates in a CA's file, one valid one is enough: the others may be its predecessors."""
    certificates = x509.load_pem_x509_certificates(path.read_bytes())
    own = [one for one in certificates if _names(one)]
    yield judge(own[0] if own else max(certificates, key=lambda one: one.not_valid_after_utc), str(path))


def judge(certificate: x509.Certificate, what: str) -> Finding:
    now, start, end = datetime.now(UTC), certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if names := _names(certificate):
        what += f", for {', '.join(names)},"
    if now < start:
        return Finding("fault", f"{what} is not valid before {start:%Y-%m-%d %H:%M} UTC.", "Check the clock.")
    if now > end:
        return Finding("fault", f"{what} expired on {end:%Y-%m-%d}.", "Renew it.")
    # Automatic renewal usually comes with a third of the lifetime left, however short that is.
    if end - now < min(_NOTICE, (end - start) / 4):
        return Finding("warning", f"{what} expires on {end:%Y-%m-%d}.", "Renew it.")
    return Finding("ok", f"{what} is valid until {end:%Y-%m-%d}.")


def _names(certificate: x509.Certificate) -> list[str]:
    return [
        str(name.value)
        for extension in certificate.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value
    ]
