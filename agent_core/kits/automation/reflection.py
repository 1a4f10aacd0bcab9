"""Joins reflection to the turns and the lanes."""

from agent_core.automation.reflection import jobs
from agent_core.automation.reflection.pieces import Pieces
from agent_core.automation.reflection.reflector import Reflector
from agent_core.automation.reflection.service import Reflection
from agent_core.kits.automation.works import Works
from agent_core.lanes.settings import DAY_SECS
from agent_core.services import Services
from agent_core.settings import CoreSettings


def reflection_of(services: Services, settings: CoreSettings) -> Reflection:
    memory, sessions = services.memory, services.sessions
    pieces = Pieces(memory, sessions, settings.reflection.retention_days * DAY_SECS)
    return Reflection(memory.notes.revisions, sessions.directory, pieces, services.lanes, _obstacle(settings))


def install(works: Works) -> None:
    services, settings, lineup = works.parts.services, works.parts.settings, works.staffing.roster.lineup
    reflection = reflection_of(services, settings)
    providers = [] if reflection.obstacle else lineup.of_tier("light") or lineup.default
    reflector = Reflector(
        reflection.directory,
        reflection.pieces,
        services.memory.notes,
        works.staffing,
        providers,
        services.redact,
        may_replace="memory_forget" not in settings.autonomy.always_ask,
        retry_secs=settings.reflection.idle_secs,
        record_secs=settings.reflection.retention_days * DAY_SECS,
    )
    waiting = jobs.Waiting(reflection.directory, settings.reflection.idle_secs)
    works.runner.handle(jobs.KIND, reflector)
    works.runner.handle(jobs.WAITING, waiting)
    if providers:
        works.turns.remembering.followers.append(waiting)


def _obstacle(settings: CoreSettings) -> str | None:
    if not settings.reflection.enabled:
        return "Reflection is off. Set reflection.enabled to true, and restart the replicas."
    if settings.autonomy.level == "readonly":
        return "Reflection saves no notes while autonomy.level is readonly."
    if "memory_store" in settings.autonomy.always_ask:
        return "Reflection saves no notes while autonomy.always_ask lists memory_store."
    return None
