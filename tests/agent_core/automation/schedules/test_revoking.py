def test_revoking_a_token_counts_the_schedules_that_go_on(shared, user, planner_of):
    planner = planner_of(user)
    active, paused = planner.add("every 2 days", text="a"), planner.add("every 2 days", text="b", paused=True)
    spare = shared.cli("token", "create", user.name)

    assert shared.cli("token", "revoke", spare["id"])["active_schedules"] == 1
    for schedule in (active, paused):
        planner.request("DELETE", schedule).raise_for_status()
