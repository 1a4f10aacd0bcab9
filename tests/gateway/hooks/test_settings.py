import json
import re
import subprocess
import sys
import textwrap

import pytest

from agent_core.config.faults import ConfigError
from gateway.settings import read_settings
from tests.support.deployment import ROOT

MANUAL = (ROOT / "docs/hooks.md").read_text()
SHARED_KEY = "whsec_" + "c2VjcmV0" * 4
PUBLIC_KEY = "whpk_" + "A" * 43 + "="
STANDARD = {"scheme": "standard", "secret": SHARED_KEY}


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(changes, **variables):
        monkeypatch.setattr("os.environ", variables)
        hook = {"scheme": "github", "secret": "hush-hush"} | changes
        lines = [
            f"hooks.ci.{key} = {json.dumps(value)}\n" for key, value in hook.items() if value is not None
        ]
        (tmp_path / "config.toml").write_text("".join(lines))
        return read_settings(tmp_path, None)

    return read


@pytest.mark.parametrize(
    ("changes", "key", "fix"),
    [
        ({"scheme": None}, "scheme", "'standard', 'github' or 'hmac-sha256'"),
        ({"secret": None}, "secret", "Give the secret"),
        ({"secret": ["hush-hush", " "]}, "secret", "Give the secret"),
        ({"secret": 123456}, "secret", "in quotes"),
        ({"secret": "hush\u200bhush"}, "secret", "Paste it again"),
        ({"secret": list("abcde")}, "secret", "no longer in use"),
        (STANDARD | {"secret": "hush-hush"}, "secret", "start with whsec_"),
        (STANDARD | {"secret": [SHARED_KEY, "whsec_hush-hush"]}, "secret", "not base64"),
        (STANDARD | {"secret": "whpk_hush"}, "secret", "32 bytes"),
        (STANDARD | {"secret": "whsk_hush"}, "secret", "private key"),
        (STANDARD | {"endpoint_id": "ep_1"}, "endpoint_id", "only with a whpk_ key"),
        (STANDARD | {"secret": PUBLIC_KEY, "endpoint_id": "a.b"}, "endpoint_id", "no full stop"),
        ({"header": "X-Signature"}, "header", 'only with scheme = "hmac-sha256"'),
        ({"replay_window_secs": 300}, "replay_window_secs", 'only with scheme = "standard"'),
        ({"scheme": "hmac-sha256", "header": "X-Signature: abc"}, "header", "only the name"),
        ({"scheme": "hmac-sha256", "filter": "event == 'push'"}, "filter", "has only payload;"),
        ({"prompt": ""}, "prompt", "leave it out"),
        ({"prompt": "Hello", "workflow": "triage"}, "workflow", "not both"),
        ({"workflow": "Triage.yaml"}, "workflow", "a letter first"),
        ({"input.title": "{{ payload.title }}"}, "input", "only with a workflow"),
        ({"workflow": "triage", "input.title": "{{ title }}"}, "input", "payload.title"),
        ({"workflow": "triage", "input.title": "{{ payload.title"}, "input", "Line 1"),
        ({"prompt": "One\n{{ payload.title"}, "prompt", "Line 2"),
        ({"prompt": "{{ payload | shout }}"}, "prompt", "shout"),
        ({"prompt": "{% if payload %}{{ payload | shout }}{% endif %}"}, "prompt", "shout"),
        ({"prompt": "{{ action }}"}, "prompt", "payload.action"),
        ({"prompt": "{% include 'config.toml' %}"}, "prompt", "cannot use {% include %}"),
        ({"prompt": "{% filter striptags %}{{ payload }}{% endfilter %}"}, "prompt", "cannot use"),
        ({"prompt": "<untrusted>{{ payload }}</untrusted>"}, "prompt", "Remove them"),
        ({"filter": "{{ payload.draft }}"}, "filter", "no braces"),
        ({"filter": "payload.action == opened"}, "filter", "text goes in quotes"),
        ({"filter": "(" * 5000}, "filter", "nested too deeply"),
    ],
)
def test_a_fault_names_the_key_and_the_fix_and_never_the_secret(read, changes, key, fix):
    with pytest.raises(ConfigError) as raised:
        read(changes)
    [fault] = raised.value.faults
    assert fault.key == f"hooks.ci.{key}"
    assert fix in fault.message
    assert "hush" not in fault.message


@pytest.mark.parametrize(
    ("variable", "secrets"),
    [("one,two", ["one,two"]), ('["one", "two"]', ["one", "two"]), ("[one\n", ["[one"])],
)
def test_a_variable_gives_one_secret_or_a_json_list_and_each_is_masked(read, variable, secrets):
    assert list(read({}, LANEWAY_HOOKS__CI__SECRET=variable).secrets()) == secrets


@pytest.mark.slow
def test_a_gateway_without_hooks_loads_neither_jinja_nor_nacl():
    script = "import sys, gateway.api.hooks; sys.exit(bool({'jinja2', 'nacl'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


def test_the_manuals_first_hook_is_valid(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    example = textwrap.dedent(re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])
    (tmp_path / "config.toml").write_text(example + '[channels.telegram]\nbot_token = "123456:ABCdef"\n')
    assert list(read_settings(tmp_path, None).hooks) == ["issues"]
