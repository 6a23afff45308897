import pytest

from tools.differential_moves import compare


@pytest.mark.differential
def test_no_move_that_passes_the_preflight_loses_a_pod(programs):
    tally = compare(moves=40, seed=0)
    assert (tally.outages, tally.disagreements) == ([], [])
    came_true = {code for code, is_true in tally.findings if is_true}
    assert came_true >= {"unschedulable", "outage", "too_few", "rollout_blocked", "(passes strict)"}
