import pytest

from tests.deploy.shipped import CLOSING_SECS, DEPLOY, check_settings

LINES = [line.partition("=")[::2] for line in (DEPLOY / "systemd/laneway.service").read_text().splitlines()]
VARIABLES = dict(value.split("=") for key, value in LINES if key == "Environment")


@pytest.mark.slow
def test_the_units_settings_are_valid_and_it_waits_for_the_drain(tmp_path):
    check_settings(tmp_path, VARIABLES)
    grace_secs = int(VARIABLES["LANEWAY_LANES__SHUTDOWN_GRACE_SECS"])
    assert int(dict(LINES)["TimeoutStopSec"]) >= grace_secs + CLOSING_SECS
