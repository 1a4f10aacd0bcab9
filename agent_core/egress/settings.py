from typing import Annotated

from pydantic import AfterValidator, Field

from agent_core.config.section import Section, Words
from agent_core.egress.addresses import HostPattern


def _are_hosts(entries: list[str]) -> list[str]:
    for position, entry in enumerate(entries, 1):
        try:
            HostPattern.parse(entry)
        except ValueError:
            raise ValueError(
                f"Entry {position} should be a name, an address or a network, with or without a port, "
                'as in "wiki.internal", "10.0.0.5:8080", "10.1.0.0/16" or "[fd00::1]:443"'
            ) from None
    return entries


HostPatterns = Annotated[Words, AfterValidator(_are_hosts)]


class EgressSettings(Section):
    allow_private: HostPatterns = Field(
        default_factory=list,
        description="Private names, addresses and networks that the web skills may reach, each with or "
        "without a port.",
    )
    timeout_secs: float = Field(
        20, gt=0, le=600, description="The deadline of a request, with its redirects and its whole answer."
    )
    max_redirects: int = Field(
        5,
        ge=0,
        le=20,
        description="Redirects that are followed. In the browser, Chromium's own limit holds instead.",
    )
    max_response_bytes: int = Field(
        5_000_000,
        ge=1000,
        le=100_000_000,
        description="The largest answer, counted after decompression as it arrives.",
    )
