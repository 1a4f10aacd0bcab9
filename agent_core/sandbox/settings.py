from agent_core.config.section import Section


class SandboxSettings(Section):
    pass
