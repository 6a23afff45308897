"""Turns the module's options into the configuration that the chosen Kubernetes version reads."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._schema.labels import is_dns_name
from .combinations import check_for_any_version, check_for_early_versions, check_for_plugin_versions
from .extenders import NANOSECONDS
from .legacy import fit_policy
from .notes import NONE, Note
from .policy import Policy, build_policy
from .translation import DEFAULT_SCHEDULER, translate
from .values import is_unset
from .versions import DOUBTFUL_TEXTS, FIRST_WITHOUT_POLICY, Version, kubernetes_version, openshift_version

_FIRST_WITH_PLUGINS = 17


class Rendered(NamedTuple):
    """A scheduler's configuration, with the notes and warnings to show to the user."""

    config: dict[str, Any]
    notes: list[Note]
    warnings: list[str]


def render(options: Mapping[str, Any], src_text: str | None = None) -> Rendered:
    """Return a KubeSchedulerConfiguration for Kubernetes 1.23 or later, and otherwise a Policy.

    `src_text` is the text of an existing Policy file, whose fields apply where the options give none.
    """
    options = {name: value for name, value in options.items() if not is_unset(value)}
    openshift = openshift_version(options["openshift_version"]) if "openshift_version" in options else None
    minor = kubernetes_version(options["kubernetes_version"]).minor if "kubernetes_version" in options else None
    policy = build_policy(options, src_text, openshift)
    check_for_any_version(policy)
    warnings = _likely_mistakes(options, policy)

    if minor is not None and minor >= FIRST_WITHOUT_POLICY:
        name = options.get("scheduler_name", DEFAULT_SCHEDULER)
        _check_scheduler_name(name)
        config, notes = translate(policy, minor, name, options.get("kubeconfig"))
    else:
        config, notes = (policy, []) if minor is None else fit_policy(policy, minor)
        if _reads_policy_as_plugins(minor, openshift):
            check_for_plugin_versions(config)
        else:
            check_for_early_versions(config)
        warnings += _options_that_a_policy_ignores(options)

    losses = [f"{note.name}: {note.message}" for note in notes if note.fidelity == NONE]
    if losses and options.get("on_loss") == "fail":
        raise PodspecError("\n".join([f"on_loss is fail, and Kubernetes 1.{minor} has no equivalent for:", *losses]))
    return Rendered(config, notes, warnings + losses)


def as_json(config: Mapping[str, Any]) -> str:
    """Return a configuration as the text of its file."""
    return json.dumps(config, indent=2) + "\n"


def _check_scheduler_name(name: str) -> None:
    if not is_dns_name(name):
        raise PodspecError(
            f"scheduler_name: {name[:80]!r} cannot name the scheduler's lease; use lower-case letters, digits, "
            "'-' and '.', as in bin-packer"
        )


def _reads_policy_as_plugins(minor: int | None, openshift: Version | None) -> bool:
    """Return whether the Policy is for Kubernetes 1.17 to 1.22. With no version given at all, assume that it is."""
    if minor is not None:
        return minor >= _FIRST_WITH_PLUGINS
    # Every OpenShift 3 is built on a Kubernetes older than 1.17.
    return openshift is None


def _options_that_a_policy_ignores(options: Mapping[str, Any]) -> list[str]:
    """Return a warning for each option that is set, but that only a KubeSchedulerConfiguration can hold."""
    return [
        f"{name} has no place in a Policy; start the scheduler with --{name.replace('_', '-')}, "
        "or set kubernetes_version to 1.23 or later"
        for name in ("scheduler_name", "kubeconfig")
        if name in options
    ]


def _likely_mistakes(options: Mapping[str, Any], policy: Policy) -> list[str]:
    """Return a warning for each value that is valid, but is probably not what the user meant."""
    warnings = []
    for index, extender in enumerate(policy.get("extenders", ())):
        timeout = extender.get("httpTimeout", 0)
        if 0 < timeout < NANOSECONDS["ms"]:
            warnings.append(
                f"extenders[{index}].httpTimeout is {timeout} nanoseconds, so every call will time out; for seconds, "
                f"write {timeout}s"
            )
    version = options.get("kubernetes_version")
    if version in DOUBTFUL_TEXTS:
        warnings.append(
            f"kubernetes_version is {version}, a very old release; if you meant {version}0, write v{version}0"
        )
    return warnings
