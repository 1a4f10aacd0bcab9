from agent_core.config.section import Section


class WorkflowSettings(Section):
    pass
