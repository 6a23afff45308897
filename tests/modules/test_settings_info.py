"""settings_info as a module, on the example of ansible-doc."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.modules.settings_info import EXAMPLES
from tools.objects import workload

pytestmark = pytest.mark.matrix


def test_the_example_runs(ansible, kube, namespace):
    kube.create(workload("CronJob", "nightly", namespace))
    components = [{"name": "nightly", "settings": {"node_selector": "pool=shared"}}]
    setting = {"podspec.core.apply": {"namespace": namespace, "components": components, "preflight": "skip"}}
    listing, naming = yaml.safe_load(EXAMPLES)
    run = ansible.play([setting, {**listing, "environment": {"RUNS_AS": "a module"}}, naming], keep="audit.settings")
    own = [(row["field"], row["after"], row["in_force"]) for row in run.kept if row["namespace"] == namespace]
    assert own == [("spec.nodeSelector.pool", "shared", True)]
