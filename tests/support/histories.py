"""Random histories of owners, outside edits and rollbacks on one workload, checked against the rule of undo.

The model keeps the original with the outside edits, the owners' layers, and the fields that someone has overwritten.
Such a field keeps that value until an owner that has the last word on it runs. The model knows nothing of the record.
Run a long series with `make histories ARGS=COUNT`.
"""

import copy
import json
import random
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ansible.plugins.loader import init_plugin_loader

from tools import binaries
from tools.control_plane import control_plane
from tools.objects import workload

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def _needs(*terms):
    expressions = ([{"key": key, "operator": "In", "values": term[key].split()} for key in term] for term in terms)
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": term} for term in expressions]}}}


SETTINGS = [
    *({"node_selector": {"pool": pool}} for pool in ("general", "spot", None)),
    *({"env": {name: value}} for name in ("A", "DEBUG") for value in ("ours", "other", None)),
    *({"resources": {"limits": {"memory": amount}}} for amount in ("1Gi", "2Gi", None)),
    *({"affinity": _needs({"pool": pools})} for pools in ("general", "general spot")),
    {"affinity": _needs({"disk": "ssd"}, {"disk": "nvme"})},
    {"tolerations": "ours:NoSchedule"},
    {"tolerations": [{"key": "own", "$patch": "delete"}]},
    *({"containers": {"side": {"image": image}}} for image in ("side:1", "side:2")),
    {"containers": {"side": None}},
    {"containers": {"*": {"image_pull_policy": "Never"}}},
    {"service_account_name": "ours"},
    {"spec": {"service_account_name": None}},
    {"volumes": [{"name": "conf", "empty_dir": {}}]},
    {"labels": {"tier": "ours"}},
]
ORIGINALS = {
    "nodeSelector": [{"pool": "old"}, {"pool": "general", "os": "linux"}],
    "tolerations": [[{"key": "own", "operator": "Exists"}]],
    "affinity": [_needs({"pool": "old"}), _needs({"pool": "old", "zone": "a"}, {"pool": "older", "zone": "b"})],
    "serviceAccountName": ["first"],
    "volumes": [[{"name": "conf", "configMap": {"name": "c"}}]],
}
ENVS = [[], ["DEBUG=1"], ["A=1", "DEBUG=1", "A=2"]]


def _app(spec):
    return next(container for container in spec["containers"] if container["name"] == "app")


def _set_variable(spec, name, value):
    _app(spec)["env"] = [
        *(variable for variable in _app(spec).get("env", ()) if variable["name"] != name),
        {"name": name, "value": value},
    ]


def _require(spec, key):
    rule = (
        spec.setdefault("affinity", {}).setdefault("nodeAffinity", {}).setdefault(REQUIRED, {"nodeSelectorTerms": [{}]})
    )
    for term in rule["nodeSelectorTerms"]:
        term.setdefault("matchExpressions", []).append({"key": key, "operator": "Exists"})


def _variable(spec, name):
    return [variable for variable in _app(spec).get("env", ()) if variable["name"] == name]


def _pull_policy(spec, name):
    return next(container for container in spec["containers"] if container["name"] == name).get("imagePullPolicy")


class Overwrite(NamedTuple):
    """An outside edit to a field that an owner may have set."""

    read: Callable
    repeat: Callable


def _overwrite_of(edit, number):
    """Return the field that one of EDITS overwrites, and the edit as an Overwrite. Others only add, and give None."""
    if edit == len(EDITS) - 1:
        name = f"theirs-{number}"

        def without_policy(spec):
            next(container for container in spec["containers"] if container["name"] == name).pop(
                "imagePullPolicy", None
            )

        return name, Overwrite(partial(_pull_policy, name=name), without_policy)
    read = {
        0: lambda spec: spec.get("nodeSelector", {}).get("pool"),
        3: partial(_variable, name="DEBUG"),
        6: lambda spec: _app(spec).get("resources", {}).get("limits", {}).get("memory"),
        8: lambda spec: spec.get("serviceAccountName"),
    }.get(edit)
    return edit, read and Overwrite(read, partial(EDITS[edit], number=number))


# Every edit gets a number of its own, because an edit that repeats an owner's value could not be told from that value.
EDITS = [
    lambda spec, number: spec.setdefault("nodeSelector", {}).update(pool=f"theirs-{number}"),
    lambda spec, number: spec.setdefault("nodeSelector", {}).update(theirs=str(number)),
    lambda spec, number: spec.setdefault("tolerations", []).append({"key": f"theirs-{number}", "operator": "Exists"}),
    lambda spec, number: _set_variable(spec, "DEBUG", f"theirs-{number}"),
    lambda spec, number: _set_variable(spec, "Z", str(number)),
    lambda spec, number: _app(spec).update(image=f"app:{number}"),
    lambda spec, number: (
        _app(spec).setdefault("resources", {}).setdefault("limits", {}).update(memory=f"{number + 1}Mi")
    ),
    lambda spec, number: _require(spec, f"theirs-{number}"),
    lambda spec, number: spec.update(serviceAccountName=f"theirs-{number}", serviceAccount=f"theirs-{number}"),
    lambda spec, number: spec["containers"].insert(0, {"name": f"theirs-{number}", "image": "p:1"}),
]


def _unordered(value):
    if isinstance(value, dict):
        return {key: _unordered(item) for key, item in value.items()}
    return (
        sorted(map(_unordered, value), key=lambda item: json.dumps(item, sort_keys=True))
        if isinstance(value, list)
        else value
    )


class History:
    """One random history on a real StatefulSet, beside the model that says what the StatefulSet must hold."""

    def __init__(self, kube, apply, merge, namespace, seed):
        self.kube, self.apply, self.merge, self.random = kube, apply, merge, random.Random(seed)
        choose = self.random.choice
        app = {
            "name": "app",
            "image": "app:0",
            "env": [dict(zip(("name", "value"), text.split("="))) for text in choose(ENVS)],
        }
        pod = {key: copy.deepcopy(choose(values)) for key, values in ORIGINALS.items() if choose([0, 1])}
        app.update(choose([{}, {"resources": {"limits": {"memory": "512Mi"}}}]))
        self.manifest = workload("StatefulSet", f"seed-{seed}", namespace, replicas=0, containers=[app], **pod)
        self.stored = kube.create(self.manifest)
        self.base = copy.deepcopy(self.stored["spec"]["template"])
        self.owners, self.log, self.previous, self.is_edited = {}, [], None, False
        self.overwrites = {}

    def play(self):
        """Take a few random steps, let every owner leave, and check that nothing of theirs remains."""
        for _ in range(self.random.randint(2, 6)):
            self.random.choices([self.set, self.leave, self.edit, self.roll_back], [6, 2, 3, 1])[0]()
        while self.owners:
            self.leave()
        self.stored = self.kube.get(self.manifest)
        assert "annotations" not in self.stored["metadata"], self.log
        assert self.is_edited or self.stored["spec"]["template"] == self.base, self.log
        secrets = self.kube.items("v1", "Secret", self.stored["metadata"]["namespace"])
        assert self.stored["metadata"]["uid"] not in str(secrets), self.log
        self.kube.delete(self.manifest)

    def set(self, owner=None):
        """Let an owner apply random settings."""
        owner = owner or self.random.choice("abc")
        self.owners[owner] = [{"container": "app"}, *self.random.sample(SETTINGS, self.random.randint(1, 3))]
        self._run(owner, self.owners[owner])
        # A second run must write nothing. That is at risk only when other people's entries stand among ours.
        if self.is_edited:
            assert not self.apply(self.manifest, owner, self.log[-1][1]), self.log

    def leave(self, owner=None):
        """Let an owner, or all of them, undo their settings."""
        if self.owners:
            owner = owner or self.random.choice([*sorted(self.owners) * 4, "*"])
            self.owners = {name: layers for name, layers in self.owners.items() if owner not in (name, "*")}
            self._run(owner, None)

    def edit(self):
        """Make an outside edit, both to the StatefulSet and to the model's original."""
        number = self.random.randrange(len(EDITS))
        template = copy.deepcopy(self.stored["spec"]["template"])
        for edited in (template, self.base):
            EDITS[number](edited["spec"], len(self.log) + 1)
        field, overwrite = _overwrite_of(number, len(self.log) + 1)
        if overwrite:
            self.overwrites[field] = overwrite
        self.log.append(("edit", number))
        self._put(template)
        self.previous, self.is_edited = None, True

    def roll_back(self):
        """Put the previous template back and leave the record, as `kubectl rollout undo` does.

        The owner whose write that took back runs at once, since no other owner's run would touch its fields.
        """
        if self.previous and self.owners:
            self.log.append(("roll back",))
            template, self.overwrites, writer = self.previous
            self._put(template)
            self.previous, self.is_edited = None, True
            is_still_there = writer in self.owners
            self.random.choice([self.set, self.leave])(writer if is_still_there else None)
            if not is_still_there:
                # If that owner came back, a second rollback to this template would count as an edit to its fields.
                self.previous = None

    def _put(self, template):
        self.stored = self.kube.patch(self.manifest, [{"op": "replace", "path": "/spec/template", "value": template}])

    def _run(self, owner, layers):
        """Run the role for one owner, and compare the result with the API server's version of the model."""
        self.log.append((owner, layers))
        before = self.stored["spec"]["template"]
        self.apply(self.manifest, owner, layers)
        self.stored = self.kube.get(self.manifest)
        overwrites, merged = self.overwrites, self._merged(self.owners)
        if layers:
            self.overwrites = {
                field: overwrite for field, overwrite in overwrites.items() if not self._has_last_word(owner, overwrite)
            }
        template = copy.deepcopy(merged)
        for overwrite in self.overwrites.values():
            overwrite.repeat(template["spec"])
        twin = {**self.manifest, "spec": {**self.manifest["spec"], "template": template}}
        twin["metadata"] = {**twin["metadata"], "name": "twin"}
        expected = self.kube.create(twin, dry_run=True)["spec"]["template"]
        assert _unordered(self.stored["spec"]["template"]) == _unordered(expected), (self.manifest, self.log)
        if before != self.stored["spec"]["template"]:
            self.previous = before, dict(overwrites), owner
        if len(self.owners) < 2 and merged == self.base:  # A lone owner that changes nothing is not recorded.
            self.owners, self.previous = {}, None

    def _merged(self, owners):
        merged = self.base
        for name in owners:
            merged = self.merge(merged, self.owners[name])
        return merged

    def _has_last_word(self, owner, overwrite):
        """Return whether this owner sets the field, and no later owner gives it another value."""
        alone, of_all = (overwrite.read(self._merged(owners)["spec"]) for owners in ([owner], self.owners))
        return alone == of_all != overwrite.read(self.base["spec"])


def run_histories(cluster, namespace, seeds):
    """Play one history for each seed, and return the total number of steps."""
    from ansible_collections.podspec.core.plugins.module_utils._commands.apply import command, request
    from ansible_collections.podspec.core.plugins.plugin_utils._options import validated
    from tests.support.host import Host
    from tests.support.layers import merge

    host = Host(cluster.kubeconfig)
    defaults = validated(request.OPTIONS, {"namespace": namespace, "preflight": "skip"})

    def apply(manifest, owner, layers):
        component = {"kind": manifest["kind"], "name": manifest["metadata"]["name"], "settings": layers}
        options = {"owner": owner, "state": "present" if layers else "absent", "components": [component]}
        return host.run(command.apply, {**defaults, **options}, "").writes

    steps = 0
    for seed in seeds:
        history = History(cluster.kube, apply, merge, namespace, seed)
        try:
            history.play()
        except AssertionError:
            print(f"Seed {seed} fails")
            raise
        steps += len(history.log)
    return steps


if __name__ == "__main__":
    init_plugin_loader([str(binaries.BUILD)])
    with control_plane() as plane:
        first, count = 1000, int(sys.argv[1])
        print(f"{count} histories, {run_histories(plane, 'default', range(first, first + count))} steps, no fault")
