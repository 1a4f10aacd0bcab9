"""The parts of a deployment, as its operator sees them."""

from typing import Literal

from pydantic import BaseModel, Field


class ReplicaStanding(BaseModel):
    replica: str
    role: str
    version: str
    state: str = Field(description="serving, draining, or silent if its report is late.")
    turns: int
    capacity: int
    open_calls: int
    uptime_secs: int
    pools: list[str]
    model: str | None = Field(None, description="The one it asks first. Empty if it has none.")
    settings_fault: str | None = Field(None, description="Why it has left out live settings.")


class ChannelStanding(BaseModel):
    name: str
    kind: str
    status: Literal["starting", "ok", "down"]
    replica: str | None
    restarts: int
    error: str | None
    bad_signature_secs_ago: int | None
    send_failed_secs_ago: int | None
    send_error: str | None


class CoolingKey(BaseModel):
    key: int = Field(description="Its place among the provider's keys, from 1.")
    failure: str
    secs: int


class ProviderStanding(BaseModel):
    name: str
    kind: str
    model: str
    tier: str | None
    used_for: list[str]
    keys: int
    requests_today: int
    tokens_today: int
    cooling: list[CoolingKey]


class PoolStanding(BaseModel):
    name: str
    workers: int
    waiting: int


class QueueStanding(BaseModel):
    waiting: int
    running: int
    oldest_secs: float = Field(description="Of the jobs that wait for the default pool.")
    pools: list[PoolStanding]


class Standing(BaseModel):
    replicas: list[ReplicaStanding]
    channels: list[ChannelStanding]
    providers: list[ProviderStanding]
    queue: QueueStanding
    dead_letters: int
    approvals: int
    pairing_requests: int
