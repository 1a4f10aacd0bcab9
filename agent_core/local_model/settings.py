"""The table [local_model], which stands in for `serve --local-model`."""

from pydantic import Field

from agent_core.config.section import Section


class LocalModelSettings(Section):
    enabled: bool = Field(
        False, description="Every replica that runs turns starts the model, as with `serve --local-model`."
    )
    model: str | None = Field(
        None, description="A Hugging Face model or a GGUF file, as the flag takes. Unset, a small one."
    )
