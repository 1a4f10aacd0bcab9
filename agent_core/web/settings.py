from typing import Self

from pydantic import Field, model_validator

from agent_core.config.section import BaseUrl, HeaderSecret, Section


class BrowserSettings(Section):
    enabled: bool = False
    executable: str | None = None
    max_contexts: int = Field(4, ge=1, le=100)
    idle_secs: float = Field(300, gt=0, le=86_400)


class WebSettings(Section):
    searxng_url: BaseUrl | None = None
    brave_api_key: HeaderSecret | None = None
    brave_api_base: BaseUrl | None = None
    browser: BrowserSettings = BrowserSettings()

    @model_validator(mode="after")
    def _one_search_engine(self) -> Self:
        if self.searxng_url and self.brave_api_key:
            raise ValueError("web_search uses one engine. Set searxng_url or brave_api_key, not both")
        return self
