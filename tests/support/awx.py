"""What awx-operator and AWX do with their input, by their own rules and with none of the collection's code."""

import jinja2
import yaml

SETTING = "DEFAULT_EXECUTION_QUEUE_POD_SPEC_OVERRIDE"
WORKER_REQUESTS = {"cpu": "250m", "memory": "100Mi"}


def deep_merge(default, override):
    if isinstance(default, dict) and isinstance(override, dict):
        return {key: deep_merge(default.get(key), override.get(key)) for key in {**default, **override}}
    return default if override is None else override


def launched(override, namespace="awx"):
    """The pod that runs a job."""
    worker = {"name": "worker", "image": "default-ee", "resources": {"requests": WORKER_REQUESTS}}
    spec = {"serviceAccountName": "default", "automountServiceAccountToken": False, "containers": [worker]}
    pod = deep_merge({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace}, "spec": spec}, override)
    first, *others = pod["spec"]["containers"]
    assert first["name"] == "worker"
    containers = [{**first, "image": "job-ee", "args": ["ansible-runner", "worker"]}, *others]
    forced = {"metadata": {"name": "automation-job-1"}, "spec": {"containers": containers, "restartPolicy": "Never"}}
    return deep_merge(pod, forced)


def evaluated(value):
    """The operator gets the resource's fields as Ansible variables."""
    return jinja2.Template(value, keep_trailing_newline=True).render(name="demo") if isinstance(value, str) else value


def effective(spec, component, field):
    """A component's field replaces the global one unless it is empty."""
    value = evaluated(spec.get(f"{component}_{field}") or spec.get(field))
    return yaml.safe_load(value) if isinstance(value, str) else value


def stored_override(spec):
    """The settings become Python source inside a YAML block, and AWX parses the text that this one holds."""
    lines = [f"    {each['setting']} = {evaluated(each['value'])}\n" for each in spec.get("extra_settings", ())]
    settings = {}
    exec(yaml.safe_load("".join(["settings: |\n    import os\n", *lines]))["settings"], settings)
    value = settings.get(SETTING, "")
    return yaml.safe_load(value) if isinstance(value, str) else value
