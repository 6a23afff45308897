import pytest

from tools.differential import VERSIONS, compare

RULES = (
    "were unschedulable",
    "untolerated taint",
    "Pod's node affinity/selector",
    "plugin(s) [NodeAffinity]",
    "free ports",
    "Insufficient cpu",
    "Insufficient example.com/gpu",
    "Too many pods",
    "ReadWriteOncePod",
    "PersistentVolume's node affinity",
    "volume zone",
    "topology spread constraints",
    "missing required label",
    "match pod affinity rules",
    "match pod anti-affinity rules",
    "existing pods anti-affinity",
)


def test_the_predictor_agrees_with_kube_scheduler(programs):
    tally = compare(pods=200, seed=1)
    assert tally.disagreements == []
    assert tally.outcomes.keys() == {"bound", "refused", "could preempt", "not admitted"}
    assert [rule for rule in RULES if not any(rule in reason for reason in tally.reasons)] == []


@pytest.mark.differential
@pytest.mark.parametrize("version", VERSIONS[:-1])
def test_it_agrees_with_older_versions(programs, version):
    tally = compare(pods=300, seed=1, version=version)
    assert (tally.disagreements, sum(tally.outcomes.values())) == ([], 300)
