import pytest

from agent_core.automation.pulse.answers import alerts_in


@pytest.mark.parametrize(
    "answer",
    [
        "HEARTBEAT_OK",
        "**HEARTBEAT\\_OK**.",
        "`heartbeat ok` 👍",
        "<b>HEARTBEAT_OK</b>",
        "I checked the inbox and the calendar. HEARTBEAT_OK",
        "HEARTBEAT_OK - the backup ran, and the disk has room.",
        "1. Disk: fine\n2. Mail: none\n\nHEARTBEAT_OK\n\nLet me know if you need more!",
        "Nothing needs your attention right now.",
        "All clear! No new alerts.",
        "No alert: HEARTBEAT_OK",
        "ALERT: none\nHEARTBEAT_OK",
        "ALERT: HEARTBEAT_OK",
        "...",
    ],
)
def test_all_being_well_is_silence_however_it_is_put(answer):
    assert alerts_in(answer) == []


@pytest.mark.parametrize(
    ("answer", "alerts"),
    [
        (
            "I looked.\n- **ALERT:** Disk full\n2. Alert: Rent is due\nHEARTBEAT_OK",
            ["Disk full", "Rent is due"],
        ),
        ("HEARTBEAT_OK. ALERT: Two mails:\n- Ann\n- Bo", ["Two mails:\n- Ann\n- Bo"]),
        ("ALERT: Disk full. HEARTBEAT_OK", ["Disk full."]),
        ("The disk is full.", None),
        ("Nothing has been backed up since May.", None),
        ("All is well, but the disk is full. HEARTBEAT_OK", ["All is well, but the disk is full."]),
        ("I will not say HEARTBEAT_OK, since the disk is full.", None),
        ("The server's heartbeat ok signal stopped at noon.", None),
        ("磁盘已满", None),
    ],
)
def test_an_alert_is_never_taken_for_silence(answer, alerts):
    assert alerts_in(answer) == (alerts or [answer])
