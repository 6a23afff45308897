import pytest

from tools.differential_surroundings import compare


@pytest.mark.differential
def test_autoscalers_claims_and_budgets_behave_as_predicted(programs):
    results = compare(cases=12, seed=0)
    assert [result.disagreement for result in results if result.disagreement] == []
    assert {result[:2] for result in results} >= {
        ("autoscaler", "all fit"),
        ("autoscaler", "too few fit"),
        ("claims", "fits"),
        ("claims", "unschedulable"),
        ("budget", "exceeds_budget"),
        ("budget", "within the budget"),
    }
