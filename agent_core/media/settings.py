"""The `[media]` and `[transcription]` settings, which a command reads without loading the HTTP client."""

from pydantic import Field

from agent_core.config.section import BaseUrl, HeaderSecret, Section
from agent_core.lanes.settings import DAY_SECS, MAX_RETENTION_SECS
from agent_core.providers.presets import PRESETS

TRANSCRIPTION_PATH = "/audio/transcriptions"


class MediaSettings(Section):
    max_file_bytes: int = Field(
        20 * 1024 * 1024, ge=1, le=20 * 1024 * 1024, description="Larger files are refused."
    )
    max_document_chars: int = Field(
        50_000, ge=100, le=200_000, description="A document is cut to this length, and the model is told."
    )
    max_files: int = Field(
        50, ge=10, le=10**6, description="Photos and documents kept for each principal; the oldest go first."
    )
    retention_secs: int = Field(
        7 * DAY_SECS, ge=1, le=MAX_RETENTION_SECS, description="How long a photo or a document is kept."
    )


class TranscriptionSettings(Section):
    base_url: BaseUrl | None = Field(
        None, description="The address before `/audio/transcriptions`; OpenAI's by default."
    )
    api_key: HeaderSecret | None = Field(
        None, description="The service's key. Voice notes are transcribed once this or `base_url` is set."
    )
    model: str = Field("gpt-transcribe", min_length=1, description="The model's name on that server.")

    @property
    def endpoint(self) -> str:
        base_url = str(self.base_url or PRESETS["openai"].base_url)
        return base_url.rstrip("/").removesuffix(TRANSCRIPTION_PATH) + TRANSCRIPTION_PATH
