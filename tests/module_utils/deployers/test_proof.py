import pytest

from tools.deployer_proof import REFUSED, STAYS, TAKEN_BACK, prove


@pytest.mark.differential
def test_the_forecast_is_what_the_deployers_next_write_stores(cluster, namespace):
    outcomes = list(prove(cluster, namespace, range(48)))
    assert [outcome.story for outcome in outcomes if outcome.story] == []
    assert {outcome.result for outcome in outcomes} == {STAYS, TAKEN_BACK, REFUSED}
