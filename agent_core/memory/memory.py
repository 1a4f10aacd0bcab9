"""Everything that the agent remembers, put together."""

from agent_core.lanes.lanes import Lanes
from agent_core.lanes.settings import DAY_SECS
from agent_core.memory.candidates import Gatherer
from agent_core.memory.embedding.embeddings import Embeddings
from agent_core.memory.entries import Corpus
from agent_core.memory.index import Index, Limits
from agent_core.memory.messages import Messages
from agent_core.memory.notes import Notes
from agent_core.memory.recall import Recall
from agent_core.memory.revisions import Revisions
from agent_core.memory.search import Search
from agent_core.memory.settings import MemorySettings
from agent_core.memory.vectors import Vectors
from agent_core.safety.redaction import Redactor
from agent_core.sessions.forgetting import Forgetting
from agent_core.sessions.history import SessionSettings
from agent_core.sessions.reading import Reader
from agent_core.store.store import Store


class Memory:
    def __init__(
        self,
        store: Store,
        lanes: Lanes,
        transcripts: Reader,
        embeddings: Embeddings | None,
        settings: MemorySettings,
        sessions: SessionSettings,
        redact: Redactor,
    ) -> None:
        limits = {
            Corpus.NOTES: Limits(settings.max_notes, settings.retention_days * DAY_SECS),
            Corpus.MESSAGES: Limits(settings.max_messages, sessions.retention_days * DAY_SECS),
            Corpus.KNOWLEDGE: Limits(settings.max_passages, keep_secs=0),
        }
        self.vectors = Vectors(store, lanes, embeddings)
        self.index = Index(store, self.vectors, limits)
        forgetting = Forgetting(store, sessions.retention_days * DAY_SECS)
        self.notes = Notes(self.index, forgetting, Revisions(store, self.index))
        self.messages = Messages(
            self.index, self.vectors, self.notes.revisions, lanes, transcripts, settings.auto_save
        )
        self.search = Search(self.index, Gatherer(store, self.vectors, redact), settings.min_similarity)
        self.recall = Recall(self.search, settings.recall_tokens if settings.auto_recall else 0)
