"""TokenService."""

import secrets
import time

from google.protobuf.empty_pb2 import Empty

from examiner_gateway.access import caller, hash_secret, token_to_proto
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import check_text, find, new_id, newest_first, page_of_rows
from examiner_gateway.storage.tables import Token
from pattern_examiner.errors import InputError
from pattern_examiner.v1 import tokens_pb2 as pb

_DAY = 24 * 3600


class TokenService(Servicer):
    def GetCaller(self, request: pb.GetCallerRequest) -> pb.Token:
        return caller()

    def CreateToken(self, request: pb.CreateTokenRequest) -> pb.Token:
        given, secret = request.token, secrets.token_urlsafe(32)
        holder = check_text("The holder's name", given.holder.strip(), 100)
        if not holder or given.role == pb.ROLE_UNSPECIFIED or given.role not in pb.Role.values():
            raise InputError("A token needs a holder, and a role: admin, engineer, reviewer or service.")
        expires = given.expire_time.seconds if given.HasField("expire_time") else time.time() + 90 * _DAY
        if not 0 < expires - time.time() <= 3660 * _DAY:
            raise InputError("A token must expire in the future, and within ten years.")
        row = Token(
            id=new_id(), holder=holder, role=given.role, secret_hash=hash_secret(secret), expires=expires
        )
        with self.write() as session:
            session.add(row)
        token = token_to_proto(row)
        token.secret = secret
        return token

    def ListTokens(self, request: pb.ListTokensRequest) -> pb.ListTokensResponse:
        with self.read() as session:
            rows, token = page_of_rows(session, newest_first(Token), request)
        return pb.ListTokensResponse(tokens=map(token_to_proto, rows), next_page_token=token)

    def DeleteToken(self, request: pb.DeleteTokenRequest) -> Empty:
        with self.write() as session:
            session.delete(find(session, Token, request.name))
        return Empty()
