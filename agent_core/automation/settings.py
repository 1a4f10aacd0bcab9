from pydantic import Field, field_validator

from agent_core.automation.zones import zone_named
from agent_core.config.section import Section
from agent_core.errors import InvalidInput


class AutomationSettings(Section):
    timezone: str = Field("UTC", description="The time zone of people who have not chosen one.")

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            return zone_named(name).key
        except InvalidInput as error:
            raise ValueError(error.message.removesuffix(".")) from None
