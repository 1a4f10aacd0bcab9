"""One [hooks.NAME] table."""

import re
from contextlib import suppress
from typing import Any, Literal

import orjson
from pydantic import Field, SecretStr, ValidationInfo, field_validator, model_validator

from agent_core.automation.workflows.definition import SKILL_PREFIX, WorkflowName
from agent_core.config.references import Reference
from agent_core.config.section import Section, Words
from agent_core.lanes.settings import DAY_SECS, MAX_RETENTION_SECS
from agent_core.text import Json
from gateway.hooks.keys import PUBLIC, decode_key

MAX_SECRETS = 4
ONLY_FOR_SCHEME = {"header": "hmac-sha256", "replay_window_secs": "standard", "endpoint_id": "standard"}


class HookSettings(Section):
    scheme: Literal["standard", "github", "hmac-sha256"] = Field(
        description="How the sender signs. `standard` is Standard Webhooks."
    )
    secret: list[SecretStr] = Field(
        description="What the sender signs with. To rotate, list the new one beside the old, up to four."
    )
    header: str = Field(
        "X-Signature-256", description="For `hmac-sha256`: the header that holds the signature."
    )
    endpoint_id: str | None = Field(
        None,
        description="For `standard` with `v2a` signatures: the id that the sender gives with its public key.",
    )
    replay_window_secs: int = Field(
        300,
        ge=1,
        le=DAY_SECS,
        description="For `standard`: how far the signed time may be from the clock, either way.",
    )
    dedupe_secs: int = Field(
        7 * DAY_SECS,
        ge=1,
        le=MAX_RETENTION_SECS,
        description="How long an event is remembered. Keep it above the sender's span of retries.",
    )
    prompt: str | None = Field(
        None,
        description="A Jinja template. By default the agent is shown the payload and asked what happened.",
    )
    workflow: WorkflowName | None = Field(
        None, description="A workflow to run for each event, in place of a `prompt`."
    )
    input: Json | None = Field(
        None,
        description="For `workflow`: a table with a Jinja template for each field of its input. By default "
        "the payload is the input.",
    )
    filter: str | None = Field(
        None, description="A Jinja expression, with no braces. An event is skipped unless it is true."
    )
    deliver_to: str | None = Field(
        None,
        description="The chat that gets the answer, as `CHANNEL:CHAT`, such as `telegram:1001` or "
        "`whatsapp:+1 555 010 0001`. A group is `telegram:-100123` or "
        "`telegram:group:-100123`, and `:7` after it names a topic.",
    )
    skills: Words = Field(
        default_factory=list, description="The only skills that its turns, or its workflow's steps, may use."
    )

    @property
    def rights(self) -> frozenset[str]:
        """The skills that it may use. To name a workflow is to allow it."""
        return frozenset([*self.skills, *([SKILL_PREFIX + self.workflow] if self.workflow else [])])

    @model_validator(mode="before")
    @classmethod
    def _explain_absences(cls, data: Any) -> Any:
        """An empty value draws a fault that says what to write, where an absent one says only "required"."""
        return {"scheme": "", "secret": []} | data if isinstance(data, dict) else data

    @field_validator("secret", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        """Not `Words`, since a secret may hold a comma."""
        if isinstance(value, str) and value.lstrip().startswith("["):
            with suppress(orjson.JSONDecodeError):
                value = orjson.loads(value)
        secrets = value if isinstance(value, list) else [value]
        if not all(isinstance(secret, str | SecretStr) for secret in secrets):
            raise ValueError("It should be text in quotes, or a list of such texts")
        return secrets

    @field_validator("secret")
    @classmethod
    def _usable(cls, secrets: list[SecretStr], info: ValidationInfo) -> list[SecretStr]:
        values = [secret.get_secret_value().strip() for secret in secrets]
        if not (values and all(values)):
            raise ValueError("It is missing or empty. Give the secret that the sender signs with")
        if len(values) > MAX_SECRETS:
            raise ValueError(f"It lists more than {MAX_SECRETS} secrets. Remove those no longer in use")
        if not all(value.isprintable() for value in values):
            raise ValueError("It holds a line break or an invisible character. Paste it again")
        if info.data.get("scheme") == "standard":
            for value in values:
                decode_key(value)
        return [SecretStr(value) for value in values]

    @field_validator(*ONLY_FOR_SCHEME)
    @classmethod
    def _has_an_effect(cls, value: object, info: ValidationInfo) -> object:
        needed = ONLY_FOR_SCHEME[str(info.field_name)]
        if info.data.get("scheme", needed) != needed:
            raise ValueError(f'It has an effect only with scheme = "{needed}". Remove it')
        return value

    @field_validator("header")
    @classmethod
    def _header_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_.-]+", name):
            raise ValueError('Give only the name of the header, such as "X-Signature-256"')
        return name

    @field_validator("endpoint_id")
    @classmethod
    def _goes_with_a_public_key(cls, endpoint_id: str, info: ValidationInfo) -> str:
        secrets = info.data.get("secret")
        if secrets and not any(
            isinstance(secret, Reference) or secret.get_secret_value().startswith(PUBLIC)
            for secret in secrets
        ):
            raise ValueError(f"It has an effect only with a {PUBLIC} key. Remove it")
        if not (endpoint_id and endpoint_id.isprintable()) or "." in endpoint_id:
            raise ValueError("Give the id that the sender shows with its public key. It has no full stop")
        return endpoint_id

    @field_validator("prompt", "filter")
    @classmethod
    def _compiles(cls, source: str, info: ValidationInfo) -> str:
        from gateway.hooks import templates

        if not source:
            raise ValueError("It is empty. Give it a value, or leave it out")
        check = templates.check_prompt if info.field_name == "prompt" else templates.check_filter
        check(source, _variables(info))
        return source

    @field_validator("workflow")
    @classmethod
    def _takes_the_prompts_place(cls, name: str, info: ValidationInfo) -> str:
        if info.data.get("prompt"):
            raise ValueError("A hook has a prompt or a workflow, not both. Remove one")
        return name

    @field_validator("input")
    @classmethod
    def _fills_a_workflows_input(cls, fields: Json, info: ValidationInfo) -> Json:
        from gateway.hooks import templates

        if info.data.get("workflow", "at fault") is None:
            raise ValueError("It has an effect only with a workflow. Name one, or remove it")
        templates.check_input(fields, _variables(info))
        return fields


def _variables(info: ValidationInfo) -> tuple[str, ...]:
    return ("payload",) if info.data.get("scheme") == "hmac-sha256" else ("payload", "event")
