"""The configured models, by their names and tiers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from agent_core.models.bill import Bill
from agent_core.models.chain import Chain
from agent_core.models.cooldowns import Cooldowns
from agent_core.models.model import Model, Workshop
from agent_core.providers.lineup import Lineup


class Roster:
    def __init__(
        self, lineup: Lineup, workshop: Workshop, cooldowns: Cooldowns, earlier: Iterable[Model] = ()
    ) -> None:
        """An `earlier` model whose settings are the same is kept, with what it has learnt of its window."""
        kept = {
            each.provider_name: each
            for each in earlier
            if each.settings == lineup.providers.get(each.provider_name)
        }
        self.lineup = lineup
        self.cooldowns = cooldowns
        self._metrics = workshop.metrics
        self._models: Mapping[str, Model] = {
            name: kept.get(name) or Model(name, settings, workshop)
            for name, settings in lineup.providers.items()
        }

    def __iter__(self) -> Iterator[Model]:
        return iter(self._models.values())

    def __getitem__(self, provider: str) -> Model:
        return self._models[provider]

    @property
    def default(self) -> Model | None:
        return self[self.lineup.default[0]] if self._models else None

    def chain(self, providers: Sequence[str], bill: Bill, conversation: str) -> Chain:
        models = [self[name] for name in dict.fromkeys(providers)]
        return Chain(models, bill, self.cooldowns, self._metrics, conversation)
