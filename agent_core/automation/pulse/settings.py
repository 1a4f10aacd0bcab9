from agent_core.config.section import Section


class PulseSettings(Section):
    pass
