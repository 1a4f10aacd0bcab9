from agent_core.config.section import Section


class GoalSettings(Section):
    pass
