"""Real PatternExaminer processes, for tests."""

import os
import socket
import subprocess
import sys
import time

import httpx

from pattern_examiner.client import Client, discovery
from pattern_examiner.v1.tokens_pb2 import CreateTokenRequest, Token

HTTP = httpx.Client(timeout=60, trust_env=False)
COMMAND = [sys.executable, "-m", "examiner_cli"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe, seconds=120):
    """The first true value of `probe`."""
    give_up = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.1)
    return value


def environment(**settings):
    """The developer's own settings, which may name a real gateway, never reach a test."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("PATTERN_EXAMINER_")
    }
    own = {f"PATTERN_EXAMINER_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | own | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run_cli(*arguments, env, status=0):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == status, done.stderr
    return done


class Process:
    """A program whose output goes to a log, and which can be killed and started again."""

    def __init__(self, command, env, log):
        self.command, self.env, self.log = [str(part) for part in command], env, log
        self.process = None

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)

    def check_alive(self):
        assert self.process.poll() is None, self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()


class Reachable:
    """What a test does with a gateway. It needs `env`, `address`, `url`, `token` and `client`."""

    def cli(self, *arguments, status=0):
        return run_cli(*arguments, env=self.env, status=status)

    def secret_for(self, holder, role="reviewer"):
        wanted = Token(holder=holder, role=f"ROLE_{role.upper()}")
        return self.client.tokens.CreateToken(CreateTokenRequest(token=wanted)).secret

    def client_for(self, holder, role="reviewer"):
        return Client(self.address, self.secret_for(holder, role))

    def post(self, method, body, token=None):
        """A JSON call, such as post("RuleService/ListRules", {})."""
        secret = self.token if token is None else token
        headers = {"authorization": f"Bearer {secret}"} if secret else {}
        url = f"{self.url}/pattern_examiner.v1.{method}"
        return HTTP.post(url, json=body, headers=headers)


class Server(Process, Reachable):
    """`pattern-examiner start` on a home of its own."""

    def __init__(self, folder, **settings):
        self.home = folder / "home"
        command = [*COMMAND, "start", "--no-browser", "--port", free_port()]
        super().__init__(
            command, environment(home=self.home, log_level="DEBUG", **settings), folder / "server.log"
        )

    def start(self):
        (self.home / discovery.RUNNING_FILE).unlink(missing_ok=True)
        super().start()
        location = eventually(lambda: self.check_alive() or discovery.running(self.home))
        self.address, self.token, self.url = location.address, location.token, location.page
        self.client = Client(self.address, self.token)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop()


class Deployment(Reachable):
    """Redis, and each service and worker as a process with a home of its own."""

    def __init__(self, folder, **settings):
        ports = {
            name: free_port() for name in ("redis", "web", "gateway", "embedder", "clusterer", "estimator")
        }
        self.redis_url = f"redis://127.0.0.1:{ports.pop('redis')}"
        self.url, self.token = f"http://127.0.0.1:{ports.pop('web')}", "an admin token for a test"
        self.address, self.artifacts = f"127.0.0.1:{ports['gateway']}", folder / "artifacts"
        self.settings = {name: f"127.0.0.1:{port}" for name, port in ports.items()} | {
            "redis_url": self.redis_url,
            "artifacts_url": self.artifacts,
            "service_secret": "a service secret for a test",
            "admin_token": self.token,
            "log_level": "DEBUG",
            **settings,
        }
        self.env = environment(gateway=self.address, token=self.token, page=self.url, home=folder / "cli")
        redis = [
            "redis-server",
            "--bind",
            "127.0.0.1",
            "--port",
            self.redis_url.rpartition(":")[2],
            "--save",
            "",
        ]
        self.parts = {"redis": Process([*redis, "--dir", folder], None, folder / "redis.log")}
        commands = {name: ["serve", name] for name in ports}
        commands["gateway"] += ["--http-port", self.url.rpartition(":")[2]]
        commands |= {f"{name}-worker": ["worker", name] for name in ("embedder", "clusterer")}
        for name, command in commands.items():
            env = environment(home=folder / name, **self.settings)
            self.parts[name] = Process([*COMMAND, *command], env, folder / f"{name}.log")

    def __enter__(self):
        for part in self.parts.values():
            part.start()
        self.client = Client(self.address, self.token, patience=60)
        return self

    def wait_until_ready(self):
        for part in self.parts.values():
            ready = ("listens on", "is ready", "Ready to accept")
            eventually(
                lambda part=part, ready=ready: (
                    part.check_alive() or any(s in part.log.read_text() for s in ready)
                )
            )

    def __exit__(self, *_):
        self.client.close()
        for part in reversed(self.parts.values()):
            part.stop()
