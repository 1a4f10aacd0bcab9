from agent_core.config.section import Section


class WorkspaceSettings(Section):
    pass
