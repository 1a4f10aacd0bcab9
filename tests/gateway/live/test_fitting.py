"""What a replica starts with when the live values do not fit its file."""

import pytest

from gateway.live.fitting import fit_what_can
from gateway.settings import Settings

FILE = {
    "providers": {"main": {"api_key": "a-key-0123456789"}},
    "agent": {"provider": "main"},
    "autonomy": {"auto_approve": ["shell"]},
}
SOUND = {"budget.overall.daily_tokens": 5, "providers.main.model": "newer"}


@pytest.mark.parametrize(
    ("unfit", "fault"),
    [
        ({"autonomy.always_ask": ["shell"]}, "in both auto_approve and always_ask"),
        ({"providers.spare.api_key": "secret:gone", "agent.fallback": ["spare"]}, "is not in the store"),
        ({"agent.provider.name": "main"}, "Unknown key"),
    ],
)
def test_only_the_tables_at_fault_are_left_out(tmp_path, unfit, fault):
    fitted = fit_what_can(Settings.of(FILE), SOUND | unfit, {}, tmp_path)
    assert fault in fitted.fault
    assert fitted.settings.budget.overall.daily_tokens == 5
    assert fitted.settings.providers["main"].model == "newer"
