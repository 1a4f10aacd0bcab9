"""Settings that are valid, and that an operator may not mean."""

import stat
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_network
from urllib.parse import urlsplit

from agent_core.config.faults import ConfigError
from agent_core.config.loading import read_file
from agent_core.config.secret_key import FILE_NAME
from agent_core.egress.addresses import HostPattern, is_loopback, is_public, read_host
from agent_core.models.settings import Caps
from agent_core.sandbox.native import Native
from gateway.channels.settings import ANYONE
from gateway.doctor.channels import configured_alone
from gateway.doctor.patient import Patient
from gateway.findings import Finding

Risk = tuple[str, str]
RUN_PROGRAMS = {"shell", "code_run"}
# Only compared with: where clouds hand out a machine's credentials.
LINK_LOCAL = ip_network("169.254.0.0/16")


async def check_risks(patient: Patient) -> list[Finding]:
    kinds = (_of_the_edge, _of_the_agent, _of_channels, _of_links, _of_files)
    findings = [Finding("warn", detail, fix) for kind in kinds for detail, fix in kind(patient)]
    if patient.left_out:
        findings.append(
            Finding("skip", f"Not checked for their faults: {', '.join(sorted(patient.left_out))}.")
        )
    return findings or [Finding("ok", "No risky setting was found.")]


def _of_the_edge(patient: Patient) -> Iterator[Risk]:
    gateway, url = patient.settings.gateway, urlsplit(patient.public_url or "")
    if url.scheme == "http" and not is_loopback(url.hostname or ""):
        yield (
            "gateway.public_url is http://, so tokens cross the network in the clear.",
            "Put a TLS proxy in front.",
        )
    elif not (is_loopback(gateway.host) or url.scheme):
        detail = f"The gateway listens on {gateway.host} with no TLS of its own."
        yield detail, "Put a TLS proxy in front, and set gateway.public_url."
    if url.scheme == "https" and not (gateway.trusted_proxies or patient.tunnel_url):
        detail = "No proxy is trusted, so one visitor's wrong pairing codes lock all others out."
        yield detail, "List the proxy's address in gateway.trusted_proxies."
    if any(ip_network(each).prefixlen == 0 for each in gateway.trusted_proxies):
        detail = "gateway.trusted_proxies covers everyone, so a visitor can choose their address."
        yield detail, "List only the proxy's own address."
    if gateway.exposed or patient.tunnel_url:
        if gateway.metrics_public:
            yield "Anyone can read /metrics.", "Set gateway.metrics_token, and remove gateway.metrics_public."
        for key in ("pair_rate_limit_per_minute", "unauthorized_rate_limit_per_minute"):
            if not getattr(gateway, key):
                yield f"gateway.{key} is off on an exposed gateway.", "Remove it, for the default."


def _of_the_agent(patient: Patient) -> Iterator[Risk]:
    settings = patient.settings
    if settings.autonomy.level == "full":
        detail = 'autonomy.level is "full", so a misled model acts on the world unasked.'
        yield detail, 'Set it to "supervised", and list harmless skills in autonomy.auto_approve.'
    elif unasked := sorted(RUN_PROGRAMS & {*settings.autonomy.auto_approve}):
        yield f"The model may use {' and '.join(unasked)} unasked.", "Take that out of autonomy.auto_approve."
    sandboxes = {"sandbox": settings.sandbox} | {
        f"agents.{name}.sandbox": each.sandbox_over(settings.sandbox)
        for name, each in settings.agents.items()
        if each.sandbox
    }
    for key, sandbox in sandboxes.items():
        if sandbox.enabled and sandbox.kind == Native.kind:
            detail = f"{key}.kind is native, so programs can read all that Laneway can, its keys too."
            yield detail, 'Set it to "bubblewrap" or "docker".'
        elif sandbox.enabled and sandbox.network:
            yield f"{key}.network lets programs reach private hosts.", "Turn it off, unless they need it."
    for key, entries in {
        "egress": settings.egress.allow_private,
        "oauth": settings.oauth.allow_private,
    }.items():
        for entry in entries:
            hosts = HostPattern.parse(entry).hosts
            if not isinstance(hosts, str) and (hosts.prefixlen == 0 or hosts.overlaps(LINK_LOCAL)):
                detail = f"{key}.allow_private opens {entry}, where a cloud hands out this machine's keys."
                yield detail, "List only the hosts that are needed."


def _of_channels(patient: Patient) -> Iterator[Risk]:
    is_capped = patient.settings.budget.overall != Caps()
    for name in patient.settings.channels:
        # The channel's own check reports its faults.
        with suppress(ConfigError):
            if ANYONE in configured_alone(patient, name).settings.allow_from and not is_capped:
                detail = f"channels.{name} admits anyone, and nothing caps what they spend together."
                yield detail, "Set budget.overall.daily_usd, or list people in allow_from."


def _of_links(patient: Patient) -> Iterator[Risk]:
    settings = patient.settings
    for name, each in settings.providers.items():
        url = each.base_url
        if url and url.scheme == "http" and each.all_keys and _is_far((url.host or "").strip("[]")):
            yield f"providers.{name} sends its key in the clear.", "Start its base_url with https://."
    redis = urlsplit(settings.redis.url.get_secret_value() if settings.redis.url else "")
    if redis.scheme == "redis" and not (redis.password or is_loopback(redis.hostname or "localhost")):
        detail = "Redis has no password, and whoever reaches it has everything."
        yield detail, "Set requirepass in redis.conf, and put the password in redis.url."


def _is_far(host: str) -> bool:
    """By its spelling alone."""
    with suppress(ValueError):
        found = read_host(host)
        if isinstance(found, str):
            return "." in found and not found.endswith((".local", ".internal", ".lan", ".svc", ".localhost"))
        return is_public(found)
    return False


def _of_files(patient: Patient) -> Iterator[Risk]:
    files = [patient.home / FILE_NAME, patient.home / ".env"]
    if patient.config_file.is_file() and patient.redact.holds_secret(read_file(patient.config_file)):
        files.append(patient.config_file)
    for file in filter(lambda each: each.is_file(), files):
        reachable = all(folder.stat().st_mode & stat.S_IXOTH for folder in file.resolve().parents)
        if reachable and file.stat().st_mode & stat.S_IROTH:
            yield f"Every user of this machine can read the secrets in {file}.", f"Run `chmod 600 {file}`."
