"""Which checks an environment calls for."""

from functools import partial

from examiner_cli.diagnosis import certificates, gateway, judge, permissions, services, stores, web
from examiner_cli.diagnosis.findings import Check
from examiner_cli.processes import SERVICES
from examiner_common.settings import Settings
from pattern_examiner.transport import discovery
from pattern_examiner.transport.discovery import Location


def choose_checks(settings: Settings) -> dict[str, Check]:
    """Those of what the settings name. Parts that share a machine may all be at their default addresses."""
    given, inside = settings.model_fields_set, settings.service_secret is not None
    by_default = inside and "host" not in given and not given.intersection(SERVICES)
    named = [name for name in (*SERVICES, "gateway") if name in given or by_default]
    local = inside or "gateway" not in given  # or else the home is not the gateway's
    checks: dict[str, Check] = {}
    for name, path in (("certificate", settings.tls_certificate), ("CA", settings.certificates.ca_file)):
        if path:
            checks[name] = partial(certificates.check_file, path)
    if settings.home.exists() or settings.artifacts_url or settings.database_url:
        checks["permissions"] = partial(permissions.check_permissions, settings)
    if settings.database_url or (local and (settings.home / "examiner.sqlite").exists()):
        checks["database"] = partial(stores.check_database, settings)
    if settings.redis_url:
        checks["Redis"] = partial(stores.check_redis, settings)
    if settings.artifacts_url or (local and (settings.home / "artifacts").exists()):
        checks["artifacts"] = partial(stores.check_artifacts, settings)
    checks |= {name: partial(services.check_service, name, settings) for name in named if name in SERVICES}
    if "gateway" in named:
        admin = settings.admin_token.get_secret_value() if settings.admin_token else ""
        location = Location(settings.gateway, discovery.variable("TOKEN") or admin, ca=settings.tls_ca or "")
        checks["gateway"] = partial(gateway.check_gateway, location, settings, inside=inside)
    elif running := discovery.running(settings.home):
        checks["gateway"] = partial(gateway.check_gateway, running, settings, inside=False)
    if "database" in checks and (inside or "gateway" in checks):
        checks["workers"] = partial(stores.check_workers, settings)
    if settings.page_url:
        checks["page"] = partial(web.check_page, settings)
    if settings.oidc_issuer:
        checks["sign-in"] = partial(web.check_provider, settings)
    if settings.judge_url:
        checks["judge"] = partial(judge.check_judge, settings)
    return checks
