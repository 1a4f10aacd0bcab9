"""A principal that calls skills over MCP, and its folder as the host sees it."""

import fcntl

from agent_core.workspace.workspaces import folder_name
from tests.support.mcp_client import call_tool


class Caller:
    def __init__(self, site, replica=None, role="owner", name=None):
        self.user = site.user(replica or site.replicas[0], role, name)
        self.folder = site.home / "workspace" / folder_name(self.user.name)

    def does(self, skill, /, **arguments):
        result = call_tool(self.user, skill, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def is_refused(self, skill, /, **arguments):
        result = call_tool(self.user, skill, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def has(self, files):
        self.does("file_write", path=(first := next(iter(files))), content="")
        for path, content in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.folder / first


def is_held(lock_file):
    """Whether a process that locked this file still lives."""
    with lock_file.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
