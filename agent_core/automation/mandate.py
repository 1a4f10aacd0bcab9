"""On whose behalf background work runs, and where it was asked for."""

from dataclasses import dataclass
from enum import StrEnum, auto

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Job
from agent_core.spawning.rights import bequest_of
from agent_core.text import Json

# Who asked, and from where. These decide whose rights count, who is asked for approvals, and what is private.
SOURCE = ("reply", "hook", "identity", "alias", "by_program")


class Origin(StrEnum):
    """What started a job that no message did. Its payload and its sub-agents' have it as `origin`."""

    SCHEDULE = auto()
    WORKFLOW = auto()
    GOAL = auto()
    PULSE = auto()


@dataclass(frozen=True)
class Mandate:
    """`owner` pays, and its role counts. It is stored with the work, and holds no role itself."""

    owner: str
    rights: Json
    source: Json

    @classmethod
    def of(cls, acting: Principal, job: Job | None = None) -> "Mandate":
        """`job` is the one that asks, if any. `acting` has the limits that held there, and they stay."""
        source = {name: job.payload[name] for name in SOURCE if name in job.payload} if job else {}
        if "reply" in source:
            source["reply"] = Reply(Reply.parse(source["reply"]).to).stored()
        rights = bequest_of(acting, frozenset())
        del rights["role"]
        return cls(job.owner if job else acting.name, rights, source)

    @classmethod
    def in_job(cls, job: Job) -> "Mandate":
        source = {name: job.payload[name] for name in SOURCE if name in job.payload}
        return cls(job.owner, job.payload["rights"], source)

    @property
    def acts_as(self) -> str:
        """Whose data it uses: the owner's, or the group's in which it was set up."""
        return str(self.rights["name"])

    @property
    def chat(self) -> ChatAddress | None:
        return Reply.parse(self.source["reply"]).to if "reply" in self.source else None

    @property
    def job_owner(self) -> Principal:
        """For a NewJob, which keeps only the name."""
        return Principal(self.owner, Role.MEMBER)

    def payload(self, origin: Origin) -> Json:
        """What every background job's payload holds."""
        return {**self.source, "rights": self.rights, "origin": origin}
