"""A container's command line is hidden wherever its env values are."""

import json

import pytest

from ansible_collections.podspec.core.plugins.module_utils._redact import redacted_message, redacted_value, secrets_in

WORDS = ["login", "--password=hunter2"]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("spec", "containers", {"name": "app"}, "args"), WORDS),
        (("spec", "containers", {"name": "app"}, "command"), WORDS),
        (("spec", "initContainers"), [{"name": "setup", "command": WORDS}]),
        (("spec", "containers", {"name": "app"}, "livenessProbe"), {"exec": {"command": WORDS}}),
        (("spec", "containers", {"name": "app"}, "lifecycle", "preStop", "exec", "command"), WORDS),
        (("spec", "web_args"), WORDS),
        (("spec", "extraArgs"), {"password": "hunter2"}),
        (("spec", "override"), json.dumps({"containers": [{"args": WORDS}]})),
        (("spec", "override"), json.dumps(json.dumps({"containers": [{"command": WORDS}]}))),
        (("data", "pod.yml"), "containers:\n- args:\n  - hunter2\n"),
    ],
)
def test_a_command_line_is_hidden_in_a_value(path, value):
    shown = str(redacted_value("Deployment", path, value))
    assert ("(hidden)" in shown, "hunter2" in shown) == (True, False)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("metadata", "labels", "command"), "serve"),
        (("spec", "nodeSelector"), {"args": "yes"}),
        (("spec", "containers"), [{"name": "command", "image": "args:1"}]),
        (("data", "scheduler.yml"), "pluginConfig:\n- name: NodeResourcesFit\n  args:\n    scoringStrategy: {}\n"),
    ],
)
def test_what_only_shares_the_name_is_shown(path, value):
    assert redacted_value("Deployment", path, value) == value


@pytest.mark.parametrize(
    "quoted",
    [
        json.dumps({"args": ["-p", 'a"]b', "hunter2"], "image": "app:1"}),
        json.dumps(json.dumps({"command": ["hunter2", "x"], "image": "app:1"}, separators=(",", ":"))),
        'core.Container{Command:[]string{"sh", "hunter2"}, Args:[]string{"hunter2"}, Image:"app:1"}',
    ],
)
def test_a_quoted_command_line_is_hidden_although_its_words_are_not_known(quoted):
    shown = redacted_message(f"cannot patch: {quoted}")
    assert ("hunter2" in shown, "app:1" in shown) == (False, True)


def test_an_argument_that_a_webhook_repeats_is_hidden():
    pod = {"spec": {"containers": [{"name": "app", "args": WORDS}]}}
    assert redacted_message("denied: --password=hunter2 is weak", secrets_in(pod)) == "denied: (hidden) is weak"


@pytest.mark.parametrize(
    "refusal",
    [
        'pods "a" is forbidden: User "b" cannot create resource "pods"',
        "exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2",
    ],
)
def test_a_command_does_not_hide_the_words_by_which_a_refusal_is_understood(refusal):
    assert redacted_message(refusal, secrets_in({"command": ["kubectl", "create", "quota", "pods"]})) == refusal
