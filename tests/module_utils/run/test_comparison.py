"""What counts as a pod that shows a change."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._rollouts.expectation import (
    PartExpectation,
    unmet_in_bare_pod,
    unmet_in_pod,
)
from ansible_collections.podspec.core.plugins.module_utils._schema.changes import changes_between
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import REQUIRED, TEMPLATE


def app(**fields):
    return {"containers": [{"name": "app", **fields}]}


def on_nodes(*terms):
    def requirements(term):
        return [{"key": key, "operator": "In", "values": list(values)} for key, values in term.items()]

    return {
        "affinity": {
            "nodeAffinity": {
                REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": requirements(term)} for term in terms]}
            }
        }
    }


def apart(**selector):
    term = {"topologyKey": "zone", "matchLabelKeys": ["hash"], "labelSelector": {"matchLabels": {"a": "b"}, **selector}}
    return {"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}


def expected(before, after):
    changes = changes_between(TEMPLATE, {"spec": before}, {"spec": after})
    return PartExpectation([change for change in changes if not change.is_bookkeeping])


def limit(memory):
    return app(resources={"limits": {"memory": memory}})


HASH = [{"key": "hash", "operator": "In", "values": ["1"]}]
HARDENED = app(securityContext={"allowPrivilegeEscalation": False})


@pytest.mark.parametrize(
    ("before", "after", "pod", "is_shown"),
    [
        ({}, {"nodeSelector": {"a": "b"}}, {"nodeSelector": {"a": "b", "os": "linux"}}, True),
        ({}, {"nodeSelector": {"a": "b"}}, {"nodeSelector": {"a": "c"}}, False),
        ({}, {"nodeSelector": {"role": ""}}, {}, False),
        ({"nodeSelector": {"a": "b"}}, {}, {"nodeSelector": {"a": "b"}}, False),
        ({"nodeSelector": {"a": "b"}}, {}, {"nodeSelector": {"os": "linux"}}, True),
        ({}, {"tolerations": [{"key": "a", "operator": "Equal"}]}, {"tolerations": [{"key": "x"}, {"key": "a"}]}, True),
        ({}, {"tolerations": [{"key": "a", "value": "b"}]}, {"tolerations": [{"key": "a", "value": "c"}]}, False),
        (app(), limit("1024Mi"), limit("1Gi"), True),
        (app(), limit("1G"), limit("1Gi"), False),
        (app(), app(env=[{"name": "A", "value": ""}]), app(env=[{"name": "A"}]), True),
        (app(), app(env=[{"name": "A", "value": ""}]), app(), False),
        (app(), app(env=[{"name": "A", "value": "1"}]), app(env=[{"name": "A", "value": n} for n in "12"]), False),
        ({}, {"hostNetwork": False}, {}, True),
        (app(), HARDENED, app(), False),
        (app(image="a:1"), app(image="quay.io/a:2"), app(image="mirror.example/a:2@sha256:0"), True),
        (app(image="a:1"), app(image="a:2"), app(image="data:2"), False),
        (app(args=["a", "b"]), app(args=["b", "a"]), app(args=["a", "b"]), False),
        ({}, on_nodes({"pool": "ab"}), on_nodes({"os": "l", "pool": "ba"}), True),
        ({}, on_nodes({"pool": "a"}), on_nodes({"pool": "a"}, {"os": "l"}), False),
        (on_nodes({"pool": "a", "os": "l"}), on_nodes({"os": "l"}), on_nodes({"pool": "a", "os": "l"}), False),
        (on_nodes({"pool": "a"}), on_nodes({"pool": "a"}, {"pool": "b"}), on_nodes({"pool": "a"}), False),
        ({}, apart(), apart(matchExpressions=HASH), True),
    ],
)
def test_a_pod_is_compared_by_what_its_fields_mean(before, after, pod, is_shown):
    assert (not unmet_in_pod(expected(before, after), {"spec": pod}, "Deployment")) == is_shown


def test_a_limit_range_may_put_a_removed_limit_back_but_only_into_a_new_pod():
    removal, pod = expected(limit("1Gi"), app()), {"spec": limit("1Gi")}
    assert [len(unmet_in_bare_pod(removal, pod, is_new)) for is_new in (True, False)] == [0, 1]
