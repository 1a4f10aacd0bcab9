"""Runs every check side by side, each under a deadline, and gathers what they find."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import cast

import aiohttp

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.loading import read_values
from agent_core.config.plugins import load_plugins
from agent_core.errors import LanewayError
from agent_core.lanes.jobs import DEFAULT_POOL
from agent_core.local_model.provider import NAME as LOCAL_NAME
from agent_core.safety.redaction import Redactor
from agent_core.skills.threads import as_async
from agent_core.store.nodes import workers_by_pool
from agent_core.telemetry.logs import configure_logs
from agent_core.text import Json, well_formed
from gateway.doctor.channels import check_channel, webhook_by_hand
from gateway.doctor.config import find_faults
from gateway.doctor.patient import FAULTY, Patient
from gateway.doctor.providers import check_provider
from gateway.doctor.reading import Reading, as_finding, failure, read_what_is_valid, with_live
from gateway.doctor.risks import check_risks
from gateway.doctor.store import QUIET, OpenedStore, open_store
from gateway.doctor.tools import check_embedder, check_sandbox
from gateway.findings import Finding
from gateway.settings import Settings

Check = Callable[[], Awaitable[list[Finding]]]
# A check that has a deadline of its own says more than the common one can.
LAST_WORD_SECS = 1
NO_STORE = Finding("skip", "Not checked, since the store cannot be read.")
LOCAL_MODEL = Finding("skip", "Not tried, since each replica starts it for itself.")
NO_MODEL = Finding("fail", "No model is set up.", "Run `laneway onboard`, or serve with --local-model.")


async def check_up(home: Path, file: Path | None, secs: float) -> list[Json]:
    """Rows of `check`, `status`, `detail` and `fix`, with no secret in them."""
    redact = Redactor()
    configure_logs(QUIET, redact)
    try:
        found = await _examine(home, file, secs, redact)
    except ConfigError as error:
        rest = Finding("skip", "Nothing else can be checked until the config can be read.")
        found = {"config": [*map(as_finding, error.faults), rest]}
    rows: list[Json] = []
    seen: set[Finding] = set()
    # Backwards, so that a fault which the config's check also met stands under the part that has it.
    for check, findings in reversed(found.items()):
        new = [each for each in findings if check != "config" or each not in seen]
        seen.update(findings)
        rows[:0] = [{"check": well_formed(check)} | _cleaned(each, redact) for each in new]
    return rows


def _cleaned(finding: Finding, redact: Redactor) -> Json:
    return {key: text and well_formed(redact(text)) for key, text in asdict(finding).items()}


async def _examine(home: Path, file: Path | None, secs: float, redact: Redactor) -> dict[str, list[Finding]]:
    written = read_values(Settings, home, file, {})
    reading = read_what_is_valid(written, None)
    redact.add(reading.settings.secrets())
    # Once, before several threads want them.
    load_plugins(home)
    async with AsyncExitStack() as stack:
        is_named = "redis" not in reading.left_out
        store = await open_store(reading.settings, home, stack) if is_named else OpenedStore([FAULTY])
        if store.services:
            redact.add([store.services.secret_key.value])
        if store.secrets is not None:
            redact.add(filter(None, store.secrets.values()))
            reading = with_live(read_what_is_valid(written, store.secrets), store.live, home)
        http = await stack.enter_async_context(aiohttp.ClientSession())
        patient = Patient(
            settings=reading.settings,
            left_out=reading.left_out,
            home=home,
            config_file=file or home / "config.toml",
            services=store.services,
            replicas=store.replicas,
            tunnel_url=store.tunnel_url,
            http=http,
            redact=redact,
        )
        checks = _checks(patient, reading, store, secs)
        results = await asyncio.gather(*(_run(check, secs) for check in checks.values()))
        found = dict(zip(checks, results, strict=True))
        # Last, when the redactor has learnt the channels' secrets. It waits for nothing.
        return found | {"risks": await _run(partial(check_risks, patient), secs)}


def _checks(patient: Patient, reading: Reading, store: OpenedStore, secs: float) -> dict[str, Check]:
    checks: dict[str, Check] = {
        "config": partial(_check_config, patient, reading),
        "redis": _known(*store.findings),
        "gateway": _known(_replicas(patient) if store.secrets is not None else NO_STORE),
    }
    checks |= _provider_checks(patient, secs)
    for name in patient.settings.channels:
        checks[f"channels.{name}"] = partial(check_channel, patient, name)
    for name in patient.settings.hooks:
        url = patient.public_url
        checks[f"hooks.{name}"] = _known(webhook_by_hand(url and f"{url}/hooks/{name}"))
    return checks | {
        "embedder": partial(check_embedder, patient, secs),
        "sandbox": partial(check_sandbox, patient),
    }


def _provider_checks(patient: Patient, secs: float) -> dict[str, Check]:
    checks = {table: _known(FAULTY) for table in sorted(patient.left_out) if table.startswith("providers")}
    providers = patient.settings.providers
    if patient.settings.local_model.enabled:
        checks["local_model"] = _known(LOCAL_MODEL)
        # Its table only tunes it, and names no server to call.
        providers = {name: each for name, each in providers.items() if name != LOCAL_NAME}
    if not (providers or checks):
        # The config's check reports a faulty variable.
        checks["providers"] = _known(FAULTY)
        with suppress(ConfigError):
            providers = patient.settings.all_providers()
            checks = {} if providers else {"providers": _known(_without_a_table(patient))}
    for name, each in providers.items():
        checks[f"providers.{name}"] = partial(check_provider, patient, name, each, secs)
    return checks


def _without_a_table(patient: Patient) -> Finding:
    if model := next(filter(None, (row.get("model") for row in patient.replicas)), None):
        return Finding("skip", f"A running replica has {model}, from --local-model or a variable of its own.")
    return NO_MODEL


async def _run(check: Check, secs: float) -> list[Finding]:
    try:
        async with asyncio.timeout(secs + LAST_WORD_SECS):
            return await check()
    except TimeoutError:
        return [Finding("fail", f"No answer in {secs:g} seconds.", "Check its address, or raise --timeout.")]
    except ConfigError as error:
        return [*map(as_finding, error.faults)]
    except LanewayError as error:
        return [failure(error.message, "Mend that, and run `laneway doctor` again.")]
    except Exception as error:  # noqa: BLE001 - a plugin's fault must not hide the other checks
        fix = "If a plugin supplies this part, the fault is likely there."
        return [Finding("fail", f"The check broke: {type(error).__name__}: {error}", fix)]


def _known(*findings: Finding) -> Check:
    async def check() -> list[Finding]:
        return list(findings)

    return check


async def _check_config(patient: Patient, reading: Reading) -> list[Finding]:
    faults = reading.faults
    # With a table left out, whatever names it would look faulty too.
    if not faults:
        found = await as_async(find_faults)(patient.settings, patient.home, tries_sandbox=False)
        faults = cast(list[Fault], found)
    source = patient.config_file if patient.config_file.exists() else None
    valid = Finding(
        "ok", f"{source} is valid." if source else "There is no file, and the variables are valid."
    )
    return ([*map(as_finding, faults)] or [valid]) + reading.about_live


def _replicas(patient: Patient) -> Finding:
    if not (count := len(patient.replicas)):
        return Finding("ok", "No replica is running. `laneway serve` starts one.")
    if DEFAULT_POOL not in workers_by_pool(patient.replicas):
        return Finding(
            "warn", "No running replica takes turns.", "Start one with `laneway serve --role worker`."
        )
    where = f", behind the tunnel {patient.tunnel_url}" if patient.tunnel_url else ""
    return Finding("ok", f"{count} {'replica is' if count == 1 else 'replicas are'} running{where}.")
