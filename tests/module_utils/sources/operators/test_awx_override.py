"""The job pod override as people write it, and the settings files that overrule it."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.awx import SETTING, stored_override
from tests.support.layers import merge

JOBS = {"jobs": {"tolerations": "jobs:NoSchedule"}}
CONF_D = "/etc/tower/conf.d"


def awx(**spec):
    metadata = {"name": "demo", "namespace": "awx"}
    return {"apiVersion": "awx.ansible.com/v1beta1", "kind": "AWX", "metadata": metadata, "spec": spec}


def with_override(value):
    return awx(extra_settings=[{"setting": SETTING, "value": value}])


@pytest.mark.parametrize(
    "value",
    [
        '"""\nspec:\n  nodeSelector:\n    a: b\n"""\n',
        "'''spec:\n  nodeSelector:\n    a: b'''",
        '"""\\\nspec:\n    nodeSelector:\n        a: b\n"""',
        '"""spec:\n    nodeSelector:\n        a: b"""',
        '"""\n  spec:\n    nodeSelector:\n      a: b\n  """',
        '"""\r\nspec:\r\n  nodeSelector:\r\n    a: b\r\n"""\r\n',
        '"""\n    spec:\n      nodeSelector:\n\n        a: b\n"""',
        '"""metadata: {}\n    spec:\n      nodeSelector:\n        a: b\n    """',
        '{\n  "spec": {\n    "nodeSelector": {"a": "b"}}}',
    ],
)
def test_an_override_of_several_lines_keeps_its_meaning(value):
    spec = stored_override(merge(with_override(value), parts=JOBS, warnings=[])["spec"])["spec"]
    assert (spec["nodeSelector"], [entry["key"] for entry in spec["tolerations"]]) == ({"a": "b"}, ["jobs"])


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ('"""\nspec:\nnodeSelector:\n  a: b\n"""', "has nodeSelector beside spec"),
        ('{"spec": {"nodeSelector": {1: "b"}}}', "would not read the same pod back"),
        ('{"spec": {"hostname": b"a"}}', "would not read the same pod back"),
    ],
)
def test_an_override_that_would_not_survive_is_refused(value, message):
    with pytest.raises(PodspecError, match=message):
        merge(with_override(value), parts=JOBS, warnings=[])


def mounted(mount, volume, field="task_extra_volume_mounts"):
    entries = {field: {"name": "mine", **mount}, "extra_volumes": {"name": "mine", **volume}}
    return {name: yaml.safe_dump([entry]) for name, entry in entries.items()}


CONFIG_MAP = {"configMap": {"name": "settings"}}
RENAMING = {"secret": {"secretName": "settings", "items": [{"key": "pod.py", "path": "renamed.py"}]}}
POD_FILE = {"mountPath": f"{CONF_D}/z.py", "subPath": "pod.py"}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (mounted(POD_FILE, CONFIG_MAP), "z.py (from ConfigMap settings, through extra_volumes) also sets"),
        (mounted({"mountPath": f"{CONF_D}/"}, CONFIG_MAP), "pod.py (from ConfigMap settings"),
        (mounted({**POD_FILE, "subPath": "renamed.py"}, RENAMING), "z.py (from Secret settings"),
        (
            {"extra_settings_files": {"configmaps": [{"name": "settings", "key": "pod.py"}]}},
            "pod.py (from ConfigMap settings, through extra_settings_files) also sets",
        ),
        (
            mounted(POD_FILE, {"configMap": {"name": "absent"}}),
            "z.py (from ConfigMap absent, through extra_volumes) could",
        ),
        (mounted(POD_FILE, {"hostPath": {"path": "/a"}}), "z.py (from the volume mine in extra_volumes) could not"),
        (mounted({**POD_FILE, "subPath": "other.py"}, CONFIG_MAP), None),
        (mounted({**POD_FILE, "mountPath": "/opt/z.py"}, CONFIG_MAP), None),
        (mounted(POD_FILE, CONFIG_MAP, "web_extra_volume_mounts"), None),
    ],
)
def test_a_file_that_wins_over_the_override_is_named(spec, expected):
    files = {"pod.py": f"{SETTING} = 'hunter2'\n", "other.py": f"# {SETTING} = ''\nMAX_PAGE_SIZE = 5\n"}
    head = {"apiVersion": "v1", "metadata": {"name": "settings"}}
    manifests = [
        awx(**spec),
        {**head, "kind": "ConfigMap", "data": files},
        {**head, "kind": "Secret", "stringData": files},
    ]
    warnings = []
    merge(manifests, parts=JOBS, warnings=warnings)
    about_files = [warning for warning in warnings if "conf.d" in warning]
    assert [f"{CONF_D}/{expected}" in warning for warning in about_files] == ([True] if expected else [])
    assert "hunter2" not in str(warnings)
