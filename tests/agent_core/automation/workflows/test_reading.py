"""What `laneway workflows add` makes of a file."""

from dataclasses import replace

import pytest

from agent_core.automation.workflows.checks import Known
from agent_core.automation.workflows.reading import decoded, read_workflow
from agent_core.errors import LanewayError

KNOWN = Known(["web_fetch", "agent_spawn"], lambda name: name.startswith("github__"), ["default"], ["light"])
HEAD = "name: digest\ninput: {properties: {url: {type: string}}}\nsteps:\n"
GOOD = f"""{HEAD}  - name: decide
    prompt: |
      Is {{{{ input.url }}}} worth it? Café #1.
    branches: [yes, no, on, true, 404]
    routes: {{yes: fetch, no: end, on: end, true: end, 404: fail}}  # a comment
  - name: fetch
    skill: web_fetch
    arguments: {{url: "{{{{ input.url }}}}", at: 12:30, day: 2026-01-02, zip: 01234, n: 3, flag: False}}
    timeout: 2m
"""


def read(data):
    return read_workflow(decoded(data if isinstance(data, bytes) else data.encode()), KNOWN)


def step(*lines):
    return HEAD + "  - name: one\n" + "".join(f"    {line}\n" for line in lines)


def test_words_that_old_yaml_would_change_stay_as_they_were_written():
    decide, fetch = read(GOOD).steps
    assert decide.branches == list(decide.routes) == ["yes", "no", "on", "true", "404"]
    assert list(fetch.arguments.values())[1:] == ["12:30", "2026-01-02", "01234", 3, False]
    assert fetch.timeout == 120


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_workflow(encoding):
    assert read(f"---\n{GOOD}".replace("\n", "\r\n").encode(encoding)).version == read(GOOD).version


TWO = "  - name: two\n    prompt: Hi\n"
FAULTS = [
    ("", "is a YAML mapping"),
    (b"name: caf\xe9 au lait\n", "Line 1: It is not UTF-8"),
    ("#" * 70_000, "larger than the limit"),
    ("name: a\x01\n", "Line 1: It has a control character"),
    ("name: a\nsteps: " + "[" * 30_000, "nested deeper"),
    ("a: &a [x, x]\nb: &b [*a, *a]\n", "Line 1: Tags (!name) and anchors"),
    ("name: !!python/object/apply:print [1]\n", "Line 1: Tags"),
    ("name: a\n---\nname: b\n", "Line 3: A second document"),
    ("name: a\nsteps:\n\t- name: b\n", "Use spaces"),
    ("```yaml\nname: a\n```\n", "Remove the code fence"),
    ("name:\xa0a\nsteps: []\n", "no-break space"),
    ("name: a\n", "steps: It is required"),
    ("name: status\nsteps: [{name: a, prompt: b}]", "Line 1, name: `/run status` has a meaning"),
    (HEAD + "  - prompt: Hi\n", "Line 4, step 1, name: It is required"),
    (HEAD + "  - hello\n", "Line 4, step 1: It should be a mapping"),
    (step("prompt: a", "prompt: b"), "Line 6, step one: `prompt` is given twice, first on line 5"),
    (step("prompt: Read issue #12 aloud"), "Line 5, step one: YAML would drop the rest"),
    (step("prompt: {{ input.url }}"), "Line 5, step one: A template that begins with { needs quotes"),
    (step("prompt: {{ input.url }} is it"), "needs quotes"),
    (step("prompt: Note: this"), "put quotes around a text that has a colon"),
    (step("prompt: a", "retry: 2"), "Line 6, step one, retry: Unknown key. Did you mean retries?"),
    (step("skill: web_fetch", "with: {}"), "Did you mean arguments?"),
    (step("prompt: a", "approval: yes"), "approval: Write true, false"),
    (step("prompt: a", "timeout: soon"), "timeout: Write a time such as 30s"),
    (step("prompt: a", "retries: true"), "retries: It should be a whole number"),
    (step("prompt: a", "skill: web_fetch"), "step one: A step has exactly one of"),
    (step("skill: web_fetch", "tier: light"), "tier: It is only for prompt steps"),
    (
        step("skill: webfetch"),
        "Line 5, step one, skill: No skill is called webfetch. Did you mean web_fetch?",
    ),
    (step("skill: workflow_digest"), "A workflow cannot start another"),
    (step("skill: agent_spawn"), "Write an agent step"),
    (step("agent: coder", "task: a"), "No agent is called coder"),
    (step("agent: default"), "An agent needs a task"),
    (step("prompt: a", "tier: heavy"), "No tier or provider is called heavy. There are: light."),
    (
        step("prompt: a", "next: tow") + TWO,
        "Line 6, step one, next: No step is called tow. Did you mean two?",
    ),
    (step("prompt: a", "next: end") + TWO, "Line 7, step two: No route leads to it"),
    (step("prompt: a", "next: one"), "step one: No route leads from it to `end`"),
    (step("prompt: a") + TWO + TWO, "Line 8, step two, name: That name is taken"),
    (step("prompt: a", "branches: [bug]", "routes: {bugs: end}"), "routes.bugs: No branch of this step is"),
    (step("skill: web_fetch", "branches: [a, b]"), "A skill picks no branch"),
    (step("skill: web_fetch", "branch: result.n > 1"), "branch: It is a template"),
    (step("skill: web_fetch", "on_open_breaker: fallback"), "go together"),
    (step("prompt: a {{ url }}"), "`url` is unknown. Did you mean input.url?"),
    (step("prompt: a {{ input.ulr }}"), "No input is called ulr. Did you mean url?"),
    (step("prompt: a {{ steps.on.result }}"), "No step is called on. Did you mean one?"),
    (step("prompt: a {{ steps.one.output }}"), "No field of a step is called output"),
    (step("prompt: a {{ steps.b-c.result }}") + "  - {name: b-c, prompt: d}", "Write steps['b-c']"),
    (step("prompt: a {{ input.url | shout }}"), "Jinja has nothing named `shout`"),
    (step("prompt: a {% include 'x' %}"), "cannot use {% include %}"),
    (step("prompt: a </untrusted>"), "Remove them"),
    (
        step("skill: web_fetch", "arguments:", "  url: a {{ b"),
        "Line 7, step one, arguments.url: The template's",
    ),
    (
        step("prompt: a").replace("string", "str"),
        "input.properties.url.type: Unknown type. Did you mean string",
    ),
    (step("prompt: a").replace("type: string", "$ref: '#/a'"), "url.$ref: Unknown keyword"),
    (step("prompt: a").replace("string", "string, default: 3"), "default: It does not fit its own field"),
    (step("prompt: a").replace("type: string", "pattern: '('"), "pattern: It is not valid JSON Schema"),
    (step("prompt: a").replace("type: string", "pattern: 'a{99999999999}'"), "is not a 'regex'"),
    (step("prompt: a").replace("type: string", "pattern: 'a{s<=}'"), "is not a 'regex'"),
    (step("prompt: a").replace("string", "[string, null]"), '"null" needs its quotes'),
    (step("prompt: a").replace("properties", "fields"), "A field goes under `properties`"),
]


@pytest.mark.parametrize(("text", "told"), FAULTS, ids=[told[:40] for _, told in FAULTS])
def test_a_fault_is_told_with_its_place_and_its_fix(text, told):
    with pytest.raises(LanewayError) as refusal:
        read(text)
    assert told in refusal.value.message


def test_all_faults_are_told_at_once_in_the_order_of_their_lines():
    with pytest.raises(LanewayError) as refusal:
        read(step("prompt: a {{ b }}") + "  - name: two\n    skill: nothing\n")
    places = [line.partition(":")[0] for line in refusal.value.message.splitlines()]
    assert places == ["Line 5, step one, prompt", "Line 7, step two, skill"]


def test_the_light_tier_needs_no_provider_of_its_own():
    assert read_workflow(step("prompt: a", "tier: light"), replace(KNOWN, tiers=["main"]))


def test_checking_a_template_works_nothing_out():
    assert read(
        step("skill: github__search", "arguments: {q: '{{ 9 ** (9 ** 99) }} {{ 1 | center(9e99) }}'}")
    )
