"""Settings, read from `PATTERN_EXAMINER_*` environment variables and checked at start."""

import os
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from examiner_common.setting_checks import NEEDS, VALUE_CHECKS, unknown_variables
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.limits import POOL_SIZE
from pattern_examiner.core.private_files import private_folder
from pattern_examiner.transport.certificates import Certificates
from pattern_examiner.transport.discovery import PREFIX as PREFIX
from pattern_examiner.transport.discovery import default_home

CLIENT_VARIABLES = ("TOKEN", "PROJECT", "BENTO_TOKEN")
"""Read by the client or by a Bento, and by none of the parts."""
NO_JUDGE = (
    f"No judge is set up, so nothing was sent. An operator sets {PREFIX}JUDGE_URL and {PREFIX}JUDGE_MODEL."
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    home: Path = Field(default_factory=default_home)
    """This process's own folder. It also holds the database and the artifacts, unless those are set."""
    database_url: SecretStr | None = None
    """The gateway's database, as a URL. For PostgreSQL it may list a primary and its standbys: `one:5432,two:5432`."""
    artifacts_url: str | None = None
    """The artifact store that all parts share: a folder or an fsspec URL."""
    import_url: str | None = None
    """A folder or an fsspec URL from which workers may import. Each project reads only the sub-folder of its id."""
    redis_url: SecretStr | None = None
    """The queue and the cache."""

    host: str = "127.0.0.1"
    """The address that servers listen on."""
    gateway: str = "127.0.0.1:50051"
    """Where the gateway's gRPC API is."""
    embedder: str = "127.0.0.1:50052"
    """Where the embedder is."""
    clusterer: str = "127.0.0.1:50053"
    """Where the clusterer is."""
    estimator: str = "127.0.0.1:50054"
    """Where the estimator is."""

    tls_certificate: Path | None = None
    """This process's certificate, as a PEM file. With it, its servers speak only TLS."""
    tls_key: Path | None = None
    """That certificate's key, as a PEM file."""
    tls_ca: str | None = None
    """Who signed the other parts' certificates: a PEM file, or "system". With it, gRPC calls use TLS."""
    extra_ca: Path | None = None
    """A PEM file of private CAs to trust for the sign-in provider, the judge and Redis. It turns nothing on."""

    service_secret: SecretStr | None = Field(default=None, min_length=16)
    """What the gateway, the services and the workers show each other."""
    second_service_secret: SecretStr | None = Field(default=None, min_length=16)
    """Another that is accepted, and never shown: the next or the last one, while the service secret is changed."""
    admin_token: SecretStr | None = Field(default=None, min_length=16)
    """A token that may do everything, to make the first others with."""
    admin_name: str = "admin"
    """Who holds that token."""

    oidc_issuer: str | None = None
    """The URL of the OpenID Connect provider through which people sign in."""
    oidc_client_id: str | None = None
    """The gateway's client id at that provider."""
    oidc_client_secret: SecretStr | None = None
    """The gateway's client secret at that provider."""
    oidc_scopes: str = "openid profile email"
    """The scopes that the gateway asks for."""
    oidc_name_claim: str = "preferred_username"
    """The claim that names a person, and so signs their labels. People must not be able to choose it."""
    oidc_groups_claim: str = "groups"
    """The claim that lists a person's groups."""
    oidc_hours: float = Field(default=12, gt=0, le=24 * 30)
    """How long a sign-in lasts."""
    page_url: str | None = None
    """The page's URL, as browsers reach it. It may have a path."""

    judge_url: str | None = None
    """The OpenAI-compatible API of a language model that may be sent excerpts of notes, such as https://host/v1."""
    judge_model: str | None = Field(default=None, max_length=200)
    """That model's name. Answers are cached under it, so other weights need another."""
    judge_key: SecretStr | None = None
    """What the embedder's workers show that API, if it asks for a key."""
    judge_parallel: int = Field(default=4, ge=1, le=64)
    """How many calls one job has under way there."""
    judge_tokens: int = Field(default=4, ge=1, le=8192)
    """The most tokens in a reply. A model that reasons before it answers needs hundreds."""

    migrate: bool = True
    """Whether a gateway brings the database's schema up to date. If not, it waits until that is done."""
    retention_days: float | None = Field(default=None, gt=0)
    """A dataset's text is deleted this long after it was made. An audited one keeps its draws and answers."""

    contextual_model: str | None = None
    """The transformer that audits try by themselves if the embedder has it: a folder, a name on the hub, or "none"."""
    workers: int = Field(default=1, ge=1, le=64)
    """How many jobs run at once when one process runs everything."""
    gateway_read_mb: float = Field(default=2, ge=0)
    """Uploaded files, and a corpus to scan, are read by a gateway up to this size, and by workers above it."""
    lease_seconds: float = Field(default=30, ge=1)
    """How long a silent worker keeps its job."""
    job_seconds: float = Field(default=6 * 3600, ge=1)
    """The longest that one job may run."""
    job_niceness: int = Field(default=19, ge=0, le=19)
    """How far jobs give way to other processes, as with `nice`. With 19, Linux gives them only idle time."""
    hold_seconds: float = Field(default=300, ge=1)
    """How long drawn matches are kept for a reviewer who has gone quiet."""
    pool_size: int = Field(default=POOL_SIZE, ge=1000, le=2_000_000)
    """A dataset with more matches gets a random pool of this many, for its models and audits, and shards of this size."""
    matrix_cache_gb: float = Field(default=5, ge=0)
    """How much of the artifact store the distance matrices and lexical views that no job waits for may take."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    """The least that is logged."""
    log_format: Literal["json", "text"] | None = None
    """How log lines are written. By default JSON in a separate process, and otherwise text."""
    monitor_port: int | None = Field(default=None, ge=1, le=65535)
    """Where a separate process answers /healthz, /readyz and /metrics."""
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    """What Prometheus shows to read /metrics."""
    drain_delay_seconds: float = Field(default=0, ge=0, le=3600)
    """How long after SIGTERM a server still takes calls, while it reports that it is not ready."""
    calls_per_second: int = Field(default=200, ge=0)
    """How many calls each gateway takes from one token in a second. With 0, any number."""

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator(*VALUE_CHECKS)
    @classmethod
    def _well_formed(cls, value: str | SecretStr | None, info: ValidationInfo) -> object:
        if value is not None:
            text = value.get_secret_value() if isinstance(value, SecretStr) else value
            VALUE_CHECKS[str(info.field_name)](text)
        return value

    @classmethod
    def read(cls, **overrides: Any) -> Self:
        """The environment's settings. Raises `InputError`, with a line for each fault. None shows a secret."""
        faults = unknown_variables(os.environ, [*map(str.upper, cls.model_fields), *CLIENT_VARIABLES])
        try:
            settings = cls(**overrides)
        except ValidationError as error:
            for fault in error.errors():
                cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
                faults.append(f"{PREFIX}{str(fault['loc'][0]).upper()}: {cause}.")
        else:
            faults += settings._misfits()
        if faults:
            raise InputError("\n".join(faults))
        return settings

    def _misfits(self) -> list[str]:
        """What is wrong with settings that are each well formed."""
        missing = {
            needed: name
            for name, needs in reversed(NEEDS.items())
            for needed in needs
            if getattr(self, name) is not None and getattr(self, needed) is None
        }
        faults = [f"Set {PREFIX}{a.upper()}: {PREFIX}{b.upper()} needs it." for a, b in missing.items()]
        if self.tls_ca or self.tls_certificate:
            try:
                self.certificates.context()
            except InputError as error:
                faults.append(f"{PREFIX}TLS_*: {error}")
        if self.extra_ca:
            try:
                Certificates(self.extra_ca).context()
            except InputError as error:
                faults.append(f"{PREFIX}EXTRA_CA: {error}")
        return faults

    @property
    def retention_seconds(self) -> float | None:
        return self.retention_days and self.retention_days * 24 * 3600

    @property
    def certificates(self) -> Certificates:
        return Certificates(self.tls_ca, self.tls_certificate, self.tls_key)

    @property
    def page_path(self) -> str:
        """Empty, or such as /tools/examiner."""
        return urlsplit(self.page_url or "").path.rstrip("/")

    def service_secrets(self) -> list[str]:
        """Those that are accepted. The first is the one to show."""
        second = [self.second_service_secret.get_secret_value()] if self.second_service_secret else []
        return [self.require("service_secret"), *second]

    def require(self, name: str) -> str:
        """The value of a secret setting that this process cannot do without."""
        secret: SecretStr | None = getattr(self, name)
        if secret is None:
            meaning = type(self).model_fields[name].description
            raise InputError(f"Set {PREFIX}{name.upper()}. {meaning}")
        return secret.get_secret_value()

    def folder(self, name: str = "") -> Path:
        """A folder in the home, which only its owner can open."""
        return private_folder(self.home / name)
