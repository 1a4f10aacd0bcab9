"""Joins schedules to the skills and the lanes."""

from functools import partial

from agent_core.automation.schedules import actions, runs, skills, timers
from agent_core.automation.schedules.firing import TimerHandler
from agent_core.automation.schedules.orders import Orders
from agent_core.automation.schedules.schedules import Schedules
from agent_core.automation.workflows.service import workflows_of
from agent_core.kits.automation.works import Works
from agent_core.kits.parts import Parts
from agent_core.lanes.children import Children
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.skills.protocol import Kit
from agent_core.spawning.rights import Confinement

NAMES = skills.NAMES


def schedules_of(services: Services, settings: CoreSettings) -> Schedules:
    store = timers.Timers(services.shards, settings.schedules)
    orders = Orders(workflows_of(settings, services.shards, services.lanes, services.quotas), services.redact)
    return Schedules(store, orders, services.zones, services.people, settings.schedules, services.redact)


def build_kit(parts: Parts) -> Kit:
    settings, agents = parts.settings, parts.settings.all_agents()
    schedules, confinement = schedules_of(parts.services, settings), Confinement(agents, settings.sandbox)
    return skills.schedule_skills(
        schedules, agents, confinement, from_background=settings.schedules.from_background
    )


def install(works: Works) -> None:
    settings = works.parts.settings.schedules
    store = timers.Timers(works.parts.services.shards, settings)
    works.runner.handle(timers.KIND, TimerHandler(store, settings.grace_secs), timed=False)
    works.runner.handle(runs.ENDING, _endings(works.parts), timed=False)
    offer(works, actions.TEXT, actions.send_text)
    offer(works, actions.TASK, actions.do_task)
    workflows = schedules_of(works.parts.services, works.parts.settings).orders.workflows
    offer(works, actions.WORKFLOW, partial(actions.start_workflow, workflows))


def offer(works: Works, name: str, action: actions.Action) -> None:
    """Lets schedules have the action `name`. Each is a kind of job, so the runner is their registry."""
    services = works.parts.services
    children = Children(services.shards, services.lanes)
    handler = runs.RunHandler(action, _endings(works.parts), works.authority, children, services.people)
    works.runner.handle(timers.kind_for(name), handler)


def _endings(parts: Parts) -> runs.Endings:
    return runs.Endings(timers.Timers(parts.services.shards, parts.settings.schedules), parts.services.redact)
