from functools import partial

import pytest

from tools.drain_proof import ANNOUNCED, DRAINED, MISHAPS, REFUSED, compare, results_of, running_rig, strike

pytestmark = pytest.mark.differential
# In the last cluster, one workload's affinity draws another's successor onto a node that it needs itself.
SEEDS = [*range(16), 1221]


@pytest.fixture(scope="module")
def rig(programs):
    with running_rig() as rig:
        yield rig


def test_no_drain_that_passes_the_preflight_fails_or_drops_below_a_strategy(rig):
    results = list(results_of(partial(compare, rig, seed, with_kubectl=False) for seed in SEEDS))
    assert [result for result in results if result.faults] == []
    assert {result.outcome for result in results} >= {DRAINED, ANNOUNCED, REFUSED}


def test_a_kill_or_a_fault_at_a_write_costs_no_pod(rig):
    jobs = [partial(strike, rig, mishap, number) for mishap, number in zip(MISHAPS, (7, 3, 1, 6, 5, 10))]
    assert {(result.outcome, *result.faults) for result in results_of(jobs)} == {(DRAINED,)}
