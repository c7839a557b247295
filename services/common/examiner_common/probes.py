"""ProbeService."""

from examiner_common.artifacts import ArtifactStore
from examiner_common.connections import connect_redis, redis_fault
from examiner_common.logs import describe
from examiner_common.settings import Settings
from pattern_examiner.v1 import probes_pb2 as pb

PROBE_SERVICE = pb.DESCRIPTOR.services_by_name["ProbeService"]


class ProbeServicer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def Probe(self, request: pb.ProbeRequest) -> pb.ProbeResponse:
        response = pb.ProbeResponse()
        try:
            if request.path and not ArtifactStore(self._settings).exists(request.path):
                response.store_fault = "it does not find a file that was just written there"
        except OSError as error:
            response.store_fault = describe(error)
        if self._settings.redis_url:
            with connect_redis(self._settings) as connection:
                response.redis_fault = redis_fault(connection)
        return response
