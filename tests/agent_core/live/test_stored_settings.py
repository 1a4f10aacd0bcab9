from agent_core.config.secret_key import SecretKey
from agent_core.live.stored import StoredSettings
from agent_core.store.store import Store
from tests.support.deployment import run_async


def test_the_history_is_capped_and_a_change_of_an_old_state_is_not_stored(redis):
    async def change_often():
        store = Store(redis.url)
        try:
            stored = StoredSettings(store, SecretKey("k" * 32))
            for number in range(102):
                earlier = await stored.read(history=True)
                await stored.write(earlier, {"agent.max_repeats": number}, {}, "ann", None)
            assert await stored.write(earlier, {}, {}, "bob", None) is None
            return await stored.read(history=True)
        finally:
            await store.close()

    state = run_async(change_often())
    assert state.values == {"agent.max_repeats": 101}
    assert [change["version"] for change in state.history] == [*range(102, 2, -1)]
