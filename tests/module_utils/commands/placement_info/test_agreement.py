"""`apply` in check mode and `placement_info` with `fail_on: strict` pass and fail the same manifests."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.asking import asked
from tests.support.crds import resource
from tests.support.placement import thing
from tools.objects import workload

pytestmark = pytest.mark.usefixtures("operator_kinds")

TOLERATION = {"tolerations": [{"key": "spot", "operator": "Exists"}]}
ENV = {"env": {"LEVEL": "debug"}}
GPU = {"resources": {"limits": {"cpu": "1"}, "requests": {"ephemeral-storage": "1Mi"}}}
CONFIG = {**thing("ConfigMap", "config"), "apiVersion": "v1", "data": {"a": "b"}}
WEB = workload("Deployment", "web", None)
# A Shop has no field for env. A Rollout with no pod template has no field for anything.
SHOP, ROLLOUT = resource("Shop", None), resource("Rollout", None, workloadRef={"name": "web"})
PROMETHEUS = resource("Prometheus", None)

CASES = {
    "no field for tolerations": ([CONFIG, resource("Tool", None)], TOLERATION, "no field for tolerations"),
    "no field for tolerations, beside a workload": ([WEB, resource("Tool", None)], TOLERATION, None),
    "no field for env": ([CONFIG, SHOP], ENV, "no field for"),
    "no field for env, alone": ([SHOP], ENV, "no field for"),
    "no field for env, beside another resource": ([PROMETHEUS, SHOP], ENV, None),
    "no part that can be set": ([CONFIG, ROLLOUT], TOLERATION, "no part of it can be set"),
    "a field that the CRD drops": ([CONFIG, resource("Tool", None)], GPU, "has no place for"),
    "a field for the setting": ([CONFIG, PROMETHEUS], TOLERATION, None),
    "a part that fits no node": ([CONFIG, PROMETHEUS], {"node_selector": "pool=shard"}, "[unschedulable]"),
    "a workload that fits no node": ([CONFIG, WEB], {"node_selector": "pool=shard"}, "[unschedulable]"),
    "a container that is not there": ([CONFIG, WEB], {"container": "nope", **ENV}, "nope"),
}


def failure_of(run):
    """Return the message with which a task fails, or None."""
    try:
        return run().get("msg")
    except PodspecError as error:
        return str(error)


def in_namespace(manifest, namespace):
    return {**manifest, "metadata": {**manifest["metadata"], "namespace": namespace}}


@pytest.mark.parametrize(("manifests", "settings", "problem"), CASES.values(), ids=CASES)
def test_asking_and_applying_agree(apply, host, cluster, namespace, tmp_path, manifests, settings, problem):
    host.check_mode = True
    manifests = [in_namespace(manifest, namespace) for manifest in manifests]
    (tmp_path / "all.yml").write_text(yaml.safe_dump_all(manifests))
    as_settings = {"components": [{"definition": manifests, "settings": settings}]}
    as_defaults = {"components": [{"definition": manifests}], "defaults": settings}

    def applied(options):
        return failure_of(lambda: apply(preflight="strict", **options).result)

    def gated(**options):
        return failure_of(lambda: asked(cluster.kubeconfig, fail_on="strict", together=True, **options))

    failures = {
        "apply, settings": applied(as_settings),
        "apply, defaults": applied(as_defaults),
        "component, settings": gated(**as_settings),
        "component, defaults": gated(**as_defaults),
        "definition": gated(definition=manifests, defaults=settings),
        "src": gated(src=str(tmp_path), defaults=settings),
    }
    if problem:
        assert all(problem in str(failure) for failure in failures.values()), failures
    else:
        assert not any(failures.values()), failures
