from pathlib import Path

from pydantic import Field

from agent_core.config.section import Section

LOCAL, NONE = "local", "none"


class MemorySettings(Section):
    auto_recall: bool = Field(True, description="Add relevant memories to each message.")
    auto_save: bool = Field(True, description="Index messages, for recall and for `session_search`.")
    recall_tokens: int = Field(400, ge=20, le=100_000, description="The most that recall adds to a message.")
    min_similarity: float = Field(
        0.3,
        ge=0,
        le=1,
        description="The cosine from which an entry counts as relevant. It suits the default model.",
    )
    embedder: str = Field(
        LOCAL,
        description="What makes vectors: `local`, `none`, a provider's name, or the `kind` of a plugin's "
        "embedder.",
    )
    embedding_model: str = Field(
        "text-embedding-3-small",
        min_length=1,
        description="The model that is asked for when the embedder is a provider.",
    )
    model_folder: Path | None = Field(
        None,
        description="An ONNX model for `local`, instead of the download. A relative path starts at the home.",
    )
    max_notes: int = Field(
        10_000,
        ge=1,
        le=10**9,
        description="Notes for each principal. Fewer fit if they average over 50 distinct words.",
    )
    max_messages: int = Field(
        200_000,
        ge=1,
        le=10**9,
        description="Messages indexed for each principal, or fewer if they average over 30 distinct words; "
        "the oldest make room.",
    )
    max_passages: int = Field(
        100_000,
        ge=1,
        le=10**9,
        description="Passages of knowledge, for each principal and for what is shared.",
    )
    retention_days: int = Field(
        0,
        ge=0,
        le=3650,
        description="A principal's notes are deleted this long after it last saved one; 0 keeps them.",
    )
