from agent_core.config.section import Section


class NotificationSettings(Section):
    pass
