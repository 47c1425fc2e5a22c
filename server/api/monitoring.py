"""The service's figures, for Prometheus."""

from fastapi import Request, Response

from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api.description import file_reply
from housebook.server.context import context_of
from housebook.server.metrics import MEDIA_TYPE

router = access.router(tag="Service")

_REPLY = file_reply("Prometheus text.", "text/plain")


@router.get("/metrics", include_in_schema=False)  # where Prometheus looks unless it is told otherwise
@router.get(f"{API}/metrics", response_class=Response, responses=_REPLY)
@allow("admin", *READERS)
async def metrics(request: Request) -> Response:
    """Rounds, refusals, commit time, and the last backup, verification and checks. Also at `/metrics`."""
    return Response(context_of(request).service.metrics.text(), media_type=MEDIA_TYPE)
