from agent_core.config.section import Section


class ScheduleSettings(Section):
    pass
