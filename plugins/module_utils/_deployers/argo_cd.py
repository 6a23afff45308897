"""Follows Argo CD's tracking id or label to the Application."""

from __future__ import annotations

import re
from typing import Any

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .deployer import USE_ADMISSION, Deployer, source_text, use_manifests
from .markers import annotation, entries_of_managers, label

NO_POST_RENDERER = f"Argo CD has no post-renderer for a chart, so set this in the chart's values, or {USE_ADMISSION}"

_APPLICATION = "Application.argoproj.io"
_MANAGERS = ("argocd-controller", "argocd-application-controller")
_USUAL_NAMESPACE = "argocd"
# kubernetes.core.k8s writes under this name.
_OUR_MANAGER = "OpenAPI-Generator"
_PLAIN_JQ_PATH = re.compile(r"(\.[A-Za-z]\w*)+")
# An Application's status lists every object that it deploys, and only the type of its source is needed.
_BRIEF = View(lambda application: {**application, "status": {"sourceType": dig(application, "status", "sourceType")}})


def argo_cd(live: Manifest, reader: ClusterReader) -> Deployer | None:
    """Return the Application that deploys the object, or None if Argo CD does not."""
    tracked_by = _application_name(live)
    if not tracked_by:
        return None
    namespace, _underscore, name = tracked_by.rpartition("_")
    application = _find_application(reader, namespace, name)
    if application is None:
        name = f"Argo CD Application {tracked_by.replace('_', '/')}"
        return Deployer(name, use_manifests(), _MANAGERS, next_write="sync")
    spec = application.get("spec") or {}
    sources = spec.get("sources") or [spec.get("source") or {}]
    options = [
        *(dig(spec, "syncPolicy", "syncOptions") or ()),
        *annotation(live, "argocd.argoproj.io/sync-options").replace(" ", "").split(","),
    ]
    ignored = _ignored_pointers(spec, ObjectRef.of(live))
    return Deployer(
        f"Argo CD Application {application['metadata']['namespace']}/{name}",
        _fix(application, sources),
        _MANAGERS,
        source="; ".join(
            source_text(source.get("repoURL"), path=source.get("path"), chart=source.get("chart")) for source in sources
        ),
        next_write="sync",
        runs_by_itself="its selfHeal is on" if _heals_itself(application) else "",
        replaces="Replace=true" in options,
        unwritten=ignored if "RespectIgnoreDifferences=true" in options else (),
        unwatched=ignored,
    )


def has_helm_source(application: Manifest | None) -> bool:
    """Return whether Argo CD renders one of the Application's sources with Helm."""
    sources = dig(application, "spec", "sources") or [dig(application, "spec", "source")]
    is_chart = any(isinstance(source, dict) and source.keys() & {"chart", "helm"} for source in sources)
    return is_chart or dig(application, "status", "sourceType") == "Helm"


def _application_name(live: Manifest) -> str:
    """Return `name` or `namespace_name` of the Application whose marks the object bears, or empty text."""
    ref = ObjectRef.of(live)
    name, _colon, tracked_object = annotation(live, "argocd.argoproj.io/tracking-id").partition(":")
    # Controllers copy annotations, so a tracking id counts only on the object that it names.
    if tracked_object.startswith(f"{ref.group}/{ref.kind}:") and tracked_object.endswith(f"/{ref.name}"):
        return name
    # Charts set Argo CD 2's label too, so the label counts only beside Argo CD's field manager.
    if not entries_of_managers(live, *_MANAGERS):
        return ""
    return label(live, "argocd.argoproj.io/instance") or label(live, "app.kubernetes.io/instance") or "of unknown name"


def _find_application(reader: ClusterReader, namespace: str, name: str) -> Manifest | None:
    """Return the Application, or None if it is in another cluster or cannot be read."""
    with tolerating(403, 404):
        listed = reader.list_objects(_APPLICATION, namespace or None, _BRIEF)
        if listed is None:
            return reader.get(_APPLICATION, namespace or _USUAL_NAMESPACE, name)
        named = [application for application in listed if application["metadata"]["name"] == name]
        return min(named, key=lambda found: found["metadata"]["namespace"] != _USUAL_NAMESPACE, default=None)
    return None


def _heals_itself(application: Manifest) -> bool:
    automated = dig(application, "spec", "syncPolicy", "automated") or {}
    is_paused = annotation(application, "argocd.argoproj.io/skip-reconcile") == "true"
    return bool(automated.get("selfHeal")) and automated.get("enabled") is not False and not is_paused


def _fix(application: Manifest, sources: list[dict[str, Any]]) -> str:
    if has_helm_source(application):
        return NO_POST_RENDERER
    return use_manifests(sources[0].get("path") if len(sources) == 1 else None)


def _ignored_pointers(spec: dict[str, Any], ref: ObjectRef) -> list[str]:
    """Return the fields that `ignoreDifferences` names for the object. Of jq, only a plain path is understood."""
    pointers: list[str] = []
    for entry in spec.get("ignoreDifferences") or ():
        is_of_kind = entry.get("group", "") in (ref.group, "*") and entry.get("kind") in (ref.kind, "*")
        if is_of_kind and entry.get("name") in (None, ref.name) and entry.get("namespace") in (None, ref.namespace):
            pointers += entry.get("jsonPointers") or ()
            expressions = entry.get("jqPathExpressions") or ()
            pointers += [path.replace(".", "/") for path in expressions if _PLAIN_JQ_PATH.fullmatch(path)]
            if _OUR_MANAGER in (entry.get("managedFieldsManagers") or ()):
                pointers.append("")
    return pointers
