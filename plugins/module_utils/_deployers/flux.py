"""Follows Flux's labels to a Kustomization or a HelmRelease, and on to its repository."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, NamedTuple

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .deployer import Deployer, HelmStorage, source_text, use_manifests
from .markers import annotation, label

_KUSTOMIZE, _HELM = "kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io"
_UNREAD = "it could not be read, so it is taken to correct drift"


class _FluxObject(NamedTuple):
    """A Kustomization or a HelmRelease. It has no manifest if it is in another cluster or cannot be read."""

    namespace: str
    name: str
    manifest: Manifest | None

    @property
    def spec(self) -> dict[str, Any]:
        return dig(self.manifest, "spec") or {}


def flux_kustomization(live: Manifest, reader: ClusterReader) -> Deployer | None:
    """Return the Kustomization that deploys the object, or None if there is none."""
    kustomization = _named_by_labels(live, _KUSTOMIZE, "Kustomization", reader)
    if kustomization is None:
        return None
    spec = kustomization.spec
    is_skipped = "disabled" in (annotation(live, f"{_KUSTOMIZE}/reconcile"), label(live, f"{_KUSTOMIZE}/reconcile"))
    is_applied_once = annotation(live, f"{_KUSTOMIZE}/ssa").lower() in ("ignore", "ifnotpresent")
    interval = f"it applies its manifests every {spec.get('interval') or 'interval'}"
    return Deployer(
        f"Flux Kustomization {kustomization.namespace}/{kustomization.name}",
        use_manifests(spec.get("path")),
        ("kustomize-controller",),
        source=source_text(_repository(kustomization, spec.get("sourceRef"), reader), path=spec.get("path")),
        next_write="reconciliation",
        runs_by_itself=_UNREAD if kustomization.manifest is None else "" if spec.get("suspend") else interval,
        unwritten=[""] if is_skipped or is_applied_once else _ignored_pointers(spec.get("ignore"), live),
    )


def flux_helm_release(live: Manifest, reader: ClusterReader) -> Deployer | None:
    """Return the HelmRelease that deploys the object, or None if there is none."""
    release = _named_by_labels(live, _HELM, "HelmRelease", reader)
    if release is None:
        return None
    spec = release.spec
    in_git = flux_kustomization(release.manifest, reader) if release.manifest else None
    chart = dig(spec, "chart", "spec") or {}
    of_chart = source_text(
        _repository(release, chart.get("sourceRef") or spec.get("chartRef"), reader), chart=chart.get("chart")
    )
    detects_drift = dig(spec, "driftDetection", "mode") == "enabled" and not spec.get("suspend")
    is_exempt = "disabled" in (annotation(live, f"{_HELM}/driftDetection"), label(live, f"{_HELM}/driftDetection"))
    storage = HelmStorage(
        annotation(live, "meta.helm.sh/release-name") or release.name,
        [spec.get("storageNamespace") or release.namespace],
    )
    return Deployer(
        f"Flux HelmRelease {release.namespace}/{release.name}",
        f"{in_git.fix if in_git else use_manifests()}; it adds a post-renderer to the HelmRelease",
        ("helm-controller",),
        source=(in_git and in_git.source) or of_chart,
        next_write="upgrade",
        runs_by_itself=_UNREAD if release.manifest is None else "its driftDetection is on" if detects_drift else "",
        unwatched=[""] if is_exempt else _ignored_pointers(dig(spec, "driftDetection", "ignore"), live),
        helm_storage=storage,
    )


def _named_by_labels(live: Manifest, group: str, kind: str, reader: ClusterReader) -> _FluxObject | None:
    namespace, name = label(live, f"{group}/namespace"), label(live, f"{group}/name")
    if not name:
        return None
    namespace = namespace or live["metadata"].get("namespace") or ""
    return _FluxObject(namespace, name, _read(reader, f"{kind}.{group}", namespace, name))


def _repository(holder: _FluxObject, reference: dict[str, Any] | None, reader: ClusterReader) -> str | None:
    """Return the address of the source that a reference names, or None if it cannot be read."""
    if not reference or not reference.get("name"):
        return None
    kind, namespace = f"{reference.get('kind')}.source.toolkit.fluxcd.io", reference.get("namespace")
    return dig(_read(reader, kind, namespace or holder.namespace, reference["name"]), "spec", "url")


def _read(reader: ClusterReader, kind: str, namespace: str, name: str) -> Manifest | None:
    with tolerating(403, 404):
        # Many objects lead to the same few, so one list is cheaper than a request for each.
        reader.list_objects(kind, namespace)
        return reader.get(kind, namespace, name)
    return None


def _ignored_pointers(rules: Any, live: Manifest) -> list[str]:
    """Return the paths of those ignore rules whose target is the object. A target that selects by labels is not."""
    ref = ObjectRef.of(live)
    names = {"group": ref.group, "kind": ref.kind, "name": ref.name, "namespace": ref.namespace or ""}
    names["version"] = live["apiVersion"].rpartition("/")[2]
    pointers: list[str] = []
    for rule in rules or ():
        patterns = (rule.get("target") or {}).items()
        with suppress(re.error):
            if all(key in names and re.fullmatch(str(pattern), names[key]) for key, pattern in patterns):
                pointers += rule.get("paths") or ()
    return pointers
