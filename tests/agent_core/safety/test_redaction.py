import base64
import html
import json
import textwrap
from urllib.parse import quote, quote_plus

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_core.safety.redaction import MASK, Redactor

SECRET = 'p@ss w/ord+"ü"\\n<0123456789>?~' * 3
LINES = "first line of the value\nsecond line of the value"
# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq7Lm2Xv9Bn4Kc8Rt1Yp6Wd3Hs5Jf0Ga" * 3
PEM = (
    ec.generate_private_key(ec.SECP256R1())
    .private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    .decode()
)


def b64(data, encode=base64.b64encode):
    return encode(data.encode()).decode()


ENCODINGS = {
    "plain": str,
    "url": lambda text: quote(text, safe=""),
    "path": quote,
    "form": quote_plus,
    "json": json.dumps,
    "json in utf-8": lambda text: json.dumps(text, ensure_ascii=False),
    "json in json": lambda text: json.dumps(json.dumps(text)),
    "html": html.escape,
    "hex": lambda text: text.encode().hex(),
    "upper hex": lambda text: text.encode().hex().upper(),
    "wrapped hex": lambda text: textwrap.fill(text.encode().hex(), 60),
    "base64": b64,
    "base64 after one": lambda text: b64(f":{text}\n"),
    "base64 after two": lambda text: b64(f"u:{text}!!"),
    "url-safe base64": lambda text: b64(text, base64.urlsafe_b64encode),
    "base64 in a url": lambda text: quote(b64(text), safe=""),
    "wrapped base64": lambda text: b64(f"u:{text}", base64.encodebytes),
    "wrapped base64 in json": lambda text: json.dumps(b64(text, base64.encodebytes)),
}


@pytest.mark.parametrize("secret", [SECRET, LINES, "8 chars!"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_known_value_is_found_in_any_usual_encoding_at_any_place(secret, encoding):
    redact, spelt = Redactor([secret]), ENCODINGS[encoding](secret)
    for before in ("é" + "." * count for count in range(8)):
        assert redact.holds_secret(before + spelt)
        left, right = redact(before + spelt).removeprefix(before).split(MASK)
        assert len(left + right) <= 12


def test_a_value_of_several_lines_is_masked_with_other_line_endings_and_line_by_line():
    redact = Redactor([LINES])
    assert redact(LINES.replace("\n", "\r\n")) == MASK
    assert redact("1:first line of the value\n2:second line of the value") == f"1:{MASK}\n2:{MASK}"


def test_values_that_overlap_leave_nothing_of_either():
    assert Redactor(["abcdefgh1234", "1234ijklmnop"])("<abcdefgh1234ijklmnop>") == f"<{MASK}>"


def test_a_value_percent_encoded_in_part_is_still_held():
    assert Redactor(["abcdefgh1234"]).holds_secret("?q=%61bcdefgh123%34")


def test_a_replaced_value_stays_known_but_not_for_ever():
    redact = Redactor(["from the config"])
    for number in range(60):
        redact.track([f"value-{number:03}"])
    assert redact("from the config value-059 value-058 value-000") == f"{MASK} {MASK} {MASK} value-000"


SHAPES = [
    *(("", prefix + RANDOM[:48], "") for prefix in ("sk-", "sk-proj-a_b-", "sk-ant-api03-", "sk-or-v1-")),
    *(("", prefix + RANDOM[:36], "") for prefix in ("ghp_", "ghs_", "github_pat_", "xoxb-1234-", "xapp-1-")),
    *(
        ("", prefix + RANDOM[:35], "")
        for prefix in ("AIza", "ya29.", "GOCSPX-", "sk_live_", "rk_test_", "whsec_")
    ),
    ("", "lw_" + RANDOM[:43], ""),
    ("", "AKIA" + RANDOM[:16].upper(), ""),
    ("aws_secret_access_key = ", RANDOM[:40], ""),
    ("https://hooks.slack.com/services/", f"T01234567/B01234567/{RANDOM[:24]}", ""),
    ("/bot123456789:", "AA" + RANDOM[:33], "/getMe"),
    ("", ".".join([b64('{"alg":"HS256"}'), b64('{"sub":"12"}'), RANDOM[:43]]), ""),
    ("", PEM.strip(), ""),
    ("", PEM.strip().replace("\n", "\n  12: "), ""),
    ("", "\n".join(PEM.splitlines()[:3]), ""),
    ("postgres://app:", "hunt@r2", "@db.example:5432/app"),
    ("redis://:", "hunter2", "@[::1]"),
    ("Authorization: Basic ", b64("user:pass"), ""),
    ("{'authorization': 'bearer ", "abc123.def", "'}"),
    ('"Authorization": "', RANDOM[:32], '"'),
]


@pytest.mark.parametrize("number", range(len(SHAPES)))
def test_a_credential_of_a_common_shape_is_masked_in_text_and_in_json(number):
    before, credential, after = SHAPES[number]
    text, masked = (f"see\n{before}{middle}{after} ok" for middle in (credential, MASK))
    redact = Redactor()
    assert redact(text) == masked == redact(masked)
    assert json.loads(redact(json.dumps({"text": text}))) == {"text": masked}
    assert not redact.holds_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "pip install sk-learn-with-a-long-name-2 for risk-assessmentandmanagementplans",
        "Authorization: Bearer YOUR_API_TOKEN, or Authorization: Bearer <token>",
        "Authorization: required. Authorization: Basic authentication.",
        'headers = {"Authorization": f"Bearer {token}"}; authorization = request.headers.authorization',
        "curl -H 'Authorization: Bearer $TOKEN' https://example.com:8443/a@b http://h:80,me@example.com",
        "postgres://user:password@host postgres://user:${PASSWORD}@host ssh://git@example.com:22/repo",
        'if line == "-----BEGIN PRIVATE KEY-----": read_until("-----END PRIVATE KEY-----")',
        "1700000000:123e4567-e89b-12d3-a456-426614174000 3d2c4d6f0a1b2c3d4e5f60718293a4b5c6d7e8f9",
        '{"Authorization": "Bearer {{secret:GITHUB_TOKEN_2}}"} https://me:{{secret:db_password_1}}@host',
        'SIGNED = ("authorization", "x-amz-content-sha256")',
        "ollama",
    ],
)
def test_prose_code_and_placeholders_are_left_alone(text):
    assert Redactor(["ollama", "password_1"])(text) == text


def test_a_value_written_in_place_of_a_name_is_masked():
    assert Redactor(["password_1"])("{{secret:password_1}}") == "{{secret:[redacted]}}"


@settings(max_examples=150, deadline=None, database=None)
@given(
    st.recursive(
        st.integers(10**8, 10**12) | st.text('an"\\\n,:{😀', max_size=12),
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=9), inner, max_size=3)
        ),
    ),
    st.integers(0, 60),
    st.integers(8, 20),
    st.integers(1, 2),
)
def test_json_stays_json_whatever_part_of_it_is_secret(value, start, length, lines):
    text = "\n".join([json.dumps({"value": value, "number": 123456789})] * lines)
    secret = text.partition("\n")[0][start:][:length]
    masked = Redactor([secret])(text)
    assert all(isinstance(json.loads(line), dict) for line in masked.split("\n"))
    assert len(secret) < 8 or MASK in masked or not secret.strip("[]{},: ")


@pytest.mark.parametrize(
    "unit",
    [
        *("eyJ", "-eyJ", "eyJaaaaaaaaa.", "sk-", "://a:", "://", "1234567:", "Authorization: ", "{{secret:"),
        *("-----BEGIN PRIVATE KEY-----", f"-----BEGIN PRIVATE KEY-----:{'A' * 40}", "x://:b@c ", "\\", "a\n"),
    ],
)
def test_a_megabyte_of_near_misses_is_got_through(unit):
    """Quadratic time would be hours, which the suite's time limit ends."""
    hostile = unit * (1_000_000 // len(unit))
    assert Redactor([SECRET])(f"{hostile} {SECRET}").endswith(f" {MASK}")
