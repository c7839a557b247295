import grpc
import httpx
import pytest
from google.protobuf import descriptor_pool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from examiner_gateway.access import ROLES
from examiner_gateway.app import PUBLIC
from pattern_examiner.client import Client, ServiceError
from pattern_examiner.client.channel import connect
from pattern_examiner.v1 import tokens_pb2 as pb
from tests.examples import numbered, upload


def methods_of(*services):
    pool = descriptor_pool.Default()
    return [one for name in services for one in pool.FindServiceByName(f"pattern_examiner.v1.{name}").methods]


METHODS = methods_of(*(service.__name__ for service in PUBLIC))


def status_of(server, method, secret):
    """The status of an empty request, by gRPC."""
    with connect(server.address, secret, timeout=30, patience=0) as channel:
        try:
            channel.unary_unary(f"/{method.containing_service.full_name}/{method.name}")(b"")
        except ServiceError as error:
            return error.code.name
        except ValueError:
            return "INVALID_ARGUMENT"
    return "OK"


def test_every_rpc_has_an_access_rule():
    assert {method.full_name for method in METHODS} == {
        name for name in ROLES if name.startswith("pattern_examiner")
    }


@pytest.mark.parametrize("secret", ["", "wrong"])
def test_no_rpc_answers_without_a_token(server, secret):
    for method in METHODS:
        assert status_of(server, method, secret) == "UNAUTHENTICATED"
        assert server.post(f"{method.containing_service.name}/{method.name}", {}, secret).status_code == 401


@pytest.mark.parametrize("role", ["admin", "engineer", "reviewer", "service"])
def test_each_role_gets_what_the_table_says_and_an_empty_request_breaks_nothing(server, role):
    secret = server.secret_for(f"The {role}", role)
    for method in METHODS:
        allowed = pb.Role.Value(f"ROLE_{role.upper()}") in ROLES[method.full_name]
        by_json = server.post(f"{method.containing_service.name}/{method.name}", {}, secret)
        assert status_of(server, method, secret) in (
            ("OK", "INVALID_ARGUMENT") if allowed else ("PERMISSION_DENIED",)
        )
        assert by_json.status_code in ((200, 400) if allowed else (403,))


def test_a_reviewer_labels_under_their_own_name_and_a_pipeline_cannot_label(server, client, refused):
    match = f"{upload(client, numbered(2)).name}/matches/0"
    with server.client_for("Reviewer A") as reviewer, server.client_for("Nightly", "service") as pipeline:
        assert reviewer.label(match, True).reviewer == "Reviewer A"
        with refused("PERMISSION_DENIED"):
            upload(reviewer, numbered(2))
        with refused("PERMISSION_DENIED"):
            pipeline.label(match, True)


def test_only_workers_take_leases(server):
    for method in methods_of("LeaseService"):
        assert status_of(server, method, server.token) == "PERMISSION_DENIED"
        assert server.post(f"LeaseService/{method.name}", {}).status_code == 404


def test_a_token_is_stored_hashed_and_can_be_revoked(server, client, refused):
    token = client.tokens.CreateToken(
        pb.CreateTokenRequest(token=pb.Token(holder="Leaver", role=pb.ROLE_REVIEWER))
    )
    assert not any(
        token.secret.encode() in path.read_bytes() for path in server.home.glob("examiner.sqlite*")
    )
    with Client(server.address, token.secret) as leaver:
        assert leaver.tokens.GetCaller(pb.GetCallerRequest()).holder == "Leaver"
        client.tokens.DeleteToken(pb.DeleteTokenRequest(name=token.name))
        with refused("UNAUTHENTICATED"):
            leaver.tokens.GetCaller(pb.GetCallerRequest())


def test_health_and_the_page_are_open_but_reflection_is_not(server):
    page = httpx.get(server.url, trust_env=False)
    assert "default-src 'self'" in page.raise_for_status().headers["content-security-policy"]
    assert httpx.get(f"{server.url}/healthz", trust_env=False).text == "ok"
    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30)
        assert health.status == health_pb2.HealthCheckResponse.SERVING

        def services(metadata):
            ask = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
            [answer] = ask(
                iter([reflection_pb2.ServerReflectionRequest(list_services="")]),
                metadata=metadata,
                timeout=30,
            )
            return [service.name for service in answer.list_services_response.service]

        assert "pattern_examiner.v1.AuditService" in services([("authorization", f"Bearer {server.token}")])
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            services([])


def test_the_home_is_closed_to_other_users(server):
    assert server.home.stat().st_mode & 0o077 == 0
    assert (server.home / "running.json").stat().st_mode & 0o077 == 0
