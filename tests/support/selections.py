"""Selections on a saved cluster, which need no control plane."""

import json

from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._cluster.snapshot import Snapshot
from ansible_collections.podspec.core.plugins.module_utils._commands.apply import request as apply_request
from ansible_collections.podspec.core.plugins.module_utils._commands.placement_info import request as info_request
from ansible_collections.podspec.core.plugins.module_utils._errors import no_warning
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import Layer
from ansible_collections.podspec.core.plugins.module_utils._layers.settings import Settings
from ansible_collections.podspec.core.plugins.module_utils._record.annotation import with_record
from ansible_collections.podspec.core.plugins.module_utils._record.record import Owner, Record
from ansible_collections.podspec.core.plugins.module_utils._selection.selection import checked_selection
from tools.objects import workload

POOL = {"node_selector": "pool=new"}
_RECORD = Record([Owner("default", settings=Settings([Layer("", {"nodeSelector": {"pool": "new"}})]))])


def named(kind, name, labels):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": labels}}


def owned_by(owner, manifest):
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True}
    reference.update(name=owner["metadata"]["name"], uid=owner["metadata"]["uid"])
    return {**manifest, "metadata": {**manifest["metadata"], "ownerReferences": [reference]}}


def running(kind, name, namespace, labels, node, has_settings=True, **pod_spec):
    """Return a workload and its one pod."""
    manifest = workload(kind, name, namespace, labels, **pod_spec)
    manifest["metadata"]["uid"] = f"{namespace}/{name}"
    metadata = {"name": f"{name}-0", "namespace": namespace, "labels": labels, "uid": f"{namespace}/{name}-0"}
    spec = {"nodeName": node, "containers": [], **pod_spec}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
    return [with_record(manifest, _RECORD) if has_settings else manifest, owned_by(manifest, pod)]


def saved_cluster(path, objects):
    path.write_text(json.dumps({"kind": "List", "items": objects}))
    return Snapshot(str(path), no_warning)


def selection_of_apply(source, components, **options):
    options = _with_defaults(apply_request.OPTIONS, components, options)
    return checked_selection(
        ClusterReader(source), no_warning, apply_request.read_request(options, "", no_warning).selection
    )


def selection_of_placement_info(source, components, **options):
    options = _with_defaults(info_request.OPTIONS, components, options)
    return checked_selection(
        ClusterReader(source), no_warning, info_request.read_request(options, "", no_warning).selection
    )


def _with_defaults(spec, components, options):
    defaults = {name: option.get("default") for name, option in spec.items()}
    return {**defaults, "namespace": "*", "defaults": POOL, "components": components, **options}
