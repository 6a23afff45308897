"""From the module's options to the configuration that the chosen release reads."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._schema.labels import is_dns_name
from .combinations import check_for_any_release, check_for_early_releases, check_for_plugin_releases
from .extenders import NANOSECONDS
from .legacy import fit_policy
from .notes import NONE, Note
from .policy import Policy, build_policy
from .translation import DEFAULT_SCHEDULER, translate
from .values import is_unset
from .versions import DOUBTFUL_TEXTS, FIRST_WITHOUT_POLICY, kubernetes_version, openshift_version

_FIRST_WITH_PLUGINS = 17


class Rendered(NamedTuple):
    config: dict[str, Any]
    notes: list[Note]
    warnings: list[str]


def render(options: Mapping[str, Any], src_text: str | None = None) -> Rendered:
    options = {name: value for name, value in options.items() if not is_unset(value)}
    openshift = openshift_version(options["openshift_version"]) if "openshift_version" in options else None
    minor = kubernetes_version(options["kubernetes_version"]).minor if "kubernetes_version" in options else None
    policy = build_policy(options, src_text, openshift)
    check_for_any_release(policy)
    warnings = _unlikely_values(options, policy)

    if minor is not None and minor >= FIRST_WITHOUT_POLICY:
        name = options.get("scheduler_name", DEFAULT_SCHEDULER)
        _check_scheduler_name(name)
        config, notes = translate(policy, minor, name, options.get("kubeconfig"))
    else:
        config, notes = (policy, []) if minor is None else fit_policy(policy, minor)
        if (openshift is None) if minor is None else (minor >= _FIRST_WITH_PLUGINS):
            check_for_plugin_releases(config)
        else:
            check_for_early_releases(config)
        warnings += [
            f"{name} has no place in a Policy; start the scheduler with --{name.replace('_', '-')}, "
            "or set kubernetes_version to 1.23 or later"
            for name in ("scheduler_name", "kubeconfig")
            if name in options
        ]

    losses = [f"{note.name}: {note.message}" for note in notes if note.fidelity == NONE]
    if losses and options.get("on_loss") == "fail":
        raise PodspecError("\n".join([f"on_loss is fail, and Kubernetes 1.{minor} has no equivalent for:", *losses]))
    return Rendered(config, notes, warnings + losses)


def as_json(config: Mapping[str, Any]) -> str:
    return json.dumps(config, indent=2) + "\n"


def _check_scheduler_name(name: str) -> None:
    if not is_dns_name(name):
        raise PodspecError(
            f"scheduler_name: {name[:80]!r} cannot name the scheduler's lease; use lower-case letters, digits, "
            "'-' and '.', as in bin-packer"
        )


def _unlikely_values(options: Mapping[str, Any], policy: Policy) -> list[str]:
    warnings = [
        f"extenders[{index}].httpTimeout is {timeout} nanoseconds, so every call will time out; for seconds, "
        f"write {timeout}s"
        for index, extender in enumerate(policy.get("extenders", ()))
        if 0 < (timeout := extender.get("httpTimeout", 0)) < NANOSECONDS["ms"]
    ]
    if (version := options.get("kubernetes_version")) in DOUBTFUL_TEXTS:
        warnings.append(
            f"kubernetes_version is {version}, a very old release; if you meant {version}0, write v{version}0"
        )
    return warnings
