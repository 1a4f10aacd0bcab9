from typing import Self

from pydantic import Field, model_validator

from agent_core.config.section import BaseUrl, HeaderSecret, Section


class BrowserSettings(Section):
    enabled: bool = Field(False, description="Offers the `browser` skill.")
    executable: str | None = Field(
        None,
        description="The browser's program. Unset, `chromium`, `chromium-browser` or `google-chrome` on "
        "`PATH`.",
    )
    max_contexts: int = Field(
        4,
        ge=1,
        le=100,
        description="Browser contexts on each replica. A new one closes the oldest at rest, unless that is "
        "another principal's only one.",
    )
    idle_secs: float = Field(
        300,
        gt=0,
        le=86_400,
        description="An unused context is closed after this, and Chromium with the last.",
    )


class WebSettings(Section):
    searxng_url: BaseUrl | None = Field(
        None,
        description="A SearXNG whose `settings.yml` lists `json` under `search.formats`. It may be "
        "private: that opens it to search alone.",
    )
    brave_api_key: HeaderSecret | None = Field(None, description="A key for the Brave Search API.")
    brave_api_base: BaseUrl | None = Field(
        None, description="An address in place of `https://api.search.brave.com`."
    )
    browser: BrowserSettings = Field(
        BrowserSettings(), description="The headless Chromium for pages that need one."
    )

    @model_validator(mode="after")
    def _one_search_engine(self) -> Self:
        if self.searxng_url and self.brave_api_key:
            raise ValueError("web_search uses one engine. Set searxng_url or brave_api_key, not both")
        return self
