import pytest

from tools.wait_proof import GREEN, GREEN_WITH_NAMES, RED, prove


@pytest.mark.differential
def test_no_wait_is_green_while_its_pods_do_not_match(programs):
    tally = prove(count=48, seed=0, at_once=8)
    assert (tally.wrongly_green, tally.wrongly_red) == ([], [])
    caught = {mishap for mishap, outcome in tally.by_mishap if outcome == RED}
    assert caught >= {"late crash", "revert", "idle operator", "operator does one part", "policy overrides"}
    assert {("nothing", GREEN), ("policy adds", GREEN), ("pods stay", GREEN_WITH_NAMES)} <= tally.by_mishap.keys()
    assert tally.confirmed_failures
