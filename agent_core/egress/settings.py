from agent_core.config.section import Section


class EgressSettings(Section):
    pass
