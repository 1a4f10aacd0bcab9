"""The whole deployment at a glance."""

from pydantic import Field

from agent_core.overview.span import Span
from agent_core.overview.survey import Overview, survey
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked
from gateway.channels.standing import channel_standings

routes = AdminRoutes()


class OverviewQuery(Asked):
    span: Span = Field(Span.HOUR, description="How far back the series go.")


@routes.get("/overview", audited=False)
async def read_overview(call: Call, query: OverviewQuery) -> Overview:
    """Replicas, channels, providers, the queue, what needs attention, and the recent activity."""
    channels = await channel_standings(call.services.posts, call.edge.channels.configured)
    return await survey(call.services, call.runtime.staffing.roster, channels, query.span)
