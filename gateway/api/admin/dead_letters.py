"""Failed turns and deliveries."""

from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Done

routes = AdminRoutes()
UNKNOWN = {404: "No dead letter has that id."}


@routes.post("/dead-letters/{job_id}/retry", UNKNOWN)
async def retry_dead_letter(call: Call, job_id: str) -> Done:
    """Queue a dead letter again, with its journal."""
    await call.services.dead_letters.retry(job_id)
    return Done()


@routes.delete("/dead-letters/{job_id}", UNKNOWN)
async def drop_dead_letter(call: Call, job_id: str) -> Done:
    """Take a dead letter off the list."""
    await call.services.dead_letters.drop(job_id)
    return Done()
