from agent_core.config.section import Section


class ReflectionSettings(Section):
    pass
