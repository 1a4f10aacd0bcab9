import pytest

from tests.support.deployment import User, text_of, types_of
from tests.support.llama import llama_server
from tests.support.mcp_client import call_tool


@pytest.mark.slow
@pytest.mark.timeout(1000)
def test_a_real_model_streams_a_tool_call_and_has_its_history_after_a_restart(deploy, tmp_path):
    with llama_server(tmp_path / "llama.log") as base_url:
        site = deploy({"providers.main.base_url": base_url}, redis_url=None, model=None)
        (site.home / "plugins/plugin.py").unlink()
        replica = site.start()
        user = User(replica, replica.pair(replica.pairing_code).json()["token"])

        frames = list(user.stream("Remember that my locker code is 4471."))
        assert types_of(frames) == ["accepted", "tool_call", "tool_result", "done"]
        assert text_of(frames) == frames[-1]["full_response"]
        assert frames[-1]["output_tokens"] > 0
        assert (
            "4471"
            in call_tool(user, "memory_recall", query="locker").structured_content["results"][0]["text"]
        )
        assert "4471" in list(user.stream("What is my locker code?"))[-1]["full_response"]

        replica.stop()
        assert "4471" in list(user.on(site.start()).stream("Tell me my locker code."))[-1]["full_response"]
    assert "failed to parse grammar" not in (tmp_path / "llama.log").read_text()
