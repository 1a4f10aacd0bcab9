from agent_core.config.section import Section


class WebSettings(Section):
    pass
