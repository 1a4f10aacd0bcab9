"""The embedder and the sandbox, each tried once."""

from contextlib import aclosing
from functools import partial
from typing import cast

from agent_core.config.faults import Fault
from agent_core.config.references import Secrets
from agent_core.kits import workspace
from agent_core.memory.embedding import local
from agent_core.memory.embedding.choice import choose_embedder
from agent_core.memory.embedding.embeddings import EmbedderAway, Embeddings
from agent_core.memory.settings import LOCAL, NONE
from agent_core.skills.threads import as_async
from agent_core.store.programs import cache_folder
from gateway.doctor.patient import FAULTY, SEALED, Patient
from gateway.doctor.reading import failure
from gateway.findings import Finding


async def check_embedder(patient: Patient, secs: float) -> list[Finding]:
    settings, memory = patient.settings, patient.settings.memory
    if patient.left_out & {"memory", "providers", f"providers.{memory.embedder}"}:
        return [FAULTY]
    if memory.embedder == NONE:
        return [Finding("ok", "There is none, so recall goes by keywords.")]
    downloaded = all((cache_folder() / "models" / local.MODEL / name).is_file() for name in local.DOWNLOADED)
    if memory.embedder == LOCAL and not (memory.model_folder or downloaded):
        return [Finding("ok", f"{local.MODEL} (23 MB) will be downloaded when it is first needed.")]
    providers = {} if memory.embedder == LOCAL else settings.providers or settings.all_providers()
    if memory.embedder in providers and providers[memory.embedder].awaits_secrets():
        return [SEALED]

    async def stored() -> Secrets:
        return settings.stored_secrets or {}

    with_one_key = {name: each.for_each_key()[0] for name, each in providers.items()}
    choose = partial(choose_embedder, memory, patient.home, with_one_key, stored)
    async with aclosing(Embeddings(choose, patient.redact)) as embeddings:
        embeddings.choose()
        try:
            [vector] = await embeddings.embed(["A short sentence."], secs)
        except EmbedderAway as error:
            fix = f'Check memory.embedder and its model, or set it to "{LOCAL}" or "{NONE}".'
            return [Finding("fail", error.message, fix)]
    return [Finding("ok", f"The embedder {memory.embedder} makes vectors of {len(vector) // 2} numbers.")]


async def check_sandbox(patient: Patient) -> list[Finding]:
    settings = patient.settings
    if patient.left_out & {"sandbox", "workspace", "agents", "lanes"}:
        return [FAULTY]
    if faults := cast(list[Fault], await as_async(workspace.check)(settings, patient.home)):
        fix = "Install it, choose another sandbox.kind, or set sandbox.enabled = false."
        return [
            Finding("fail", str(each), fix) if "trial program" in each.message else failure(str(each), fix)
            for each in faults
        ]
    own = [
        each.sandbox_over(settings.sandbox)
        for each in settings.agents.values()
        if each.pool in settings.lanes.pools
    ]
    if kinds := sorted({each.kind for each in (settings.sandbox, *own) if each.enabled}):
        return [Finding("ok", f"Programs run with {', '.join(kinds)}.")]
    return [Finding("ok", "It is off, so the agent runs no programs.")]
