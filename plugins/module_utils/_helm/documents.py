"""Reads and writes the documents that Helm renders, so that Helm's own YAML parser sees the same values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from .._errors import PodspecError
from .._objects.kinds import KINDS, dig, is_workload
from .._objects.reference import Manifest, ObjectRef
from .._predict.manifest import COMPANIONS
from .._sources.registry import is_custom, is_custom_group
from .._yaml import Unquoted, with_yaml_types, yaml_loader

with suppress(ImportError):  # The workspace module checks for it.
    import yaml

_MAY_HOLD_WORKLOAD = re.compile(rf"""\bkind["']?\s*:\s*["']?({"|".join(KINDS)})\b""")
_API_GROUP = re.compile(r"""\bapiVersion["']?\s*:\s*["']?([-\w.]+)/""")
_MAY_BE_NEEDED = re.compile(rf"(?m)^kind: *.?({'|'.join(COMPANIONS)})\b")
_HEAD = re.compile(r"(---(?=\s)[ \t]*)?(\s*#.*|\s*\n)*")
_HOOK = "helm.sh/hook"
_TEXT_TAG = "tag:yaml.org,2002:str"


def split_documents(text: str) -> list[str]:
    """Return the text of each document, with its separator. Joined again, they give the whole text."""
    return re.split(r"(?m)^(?=---(?:\s|\Z))", text)


def read_document(text: str) -> Any:
    """Parse a document that may hold a workload or a custom resource. Return None for any other."""
    may_hold_pods = _MAY_HOLD_WORKLOAD.search(text) or any(map(is_custom_group, _API_GROUP.findall(text)))
    return _parsed(text) if may_hold_pods else None


def read_workloads(text: str) -> list[Manifest]:
    """Return the workloads and the custom resources in all the documents of a text."""
    return [workload for document in split_documents(text) for workload in workloads_in(read_document(document))]


def workloads_in(document: Any) -> Iterator[Manifest]:
    """Yield the workloads and custom resources that a document is, or that it holds as a List."""
    if isinstance(document, dict) and str(document.get("kind")).endswith("List") and "items" in document:
        for item in document["items"] or ():
            yield from workloads_in(item)
    elif isinstance(document, dict) and (is_workload(document) or is_custom(document)):
        yield document


def read_for_preflight(text: str) -> list[Manifest]:
    """Return the workloads and the objects that their pods may need, without the chart's tests."""
    needed = _mappings(
        document
        for document in split_documents(text)
        if _MAY_BE_NEEDED.search(document) and not any(workloads_in(read_document(document)))
    )
    manifests = [*read_workloads(text), *needed]
    return [manifest for manifest in manifests if "kind" in manifest and not _is_test_hook(manifest)]


def read_test_hooks(text: str, namespace: str) -> list[ObjectRef]:
    """Return the workloads that only `helm test` creates."""
    hooks = read_workloads("".join(document for document in split_documents(text) if _HOOK in document))
    return [ObjectRef.of(named(hook, namespace)) for hook in hooks if _is_test_hook(hook)]


def read_crds(documents: list[str], kinds: Collection[str]) -> list[Manifest]:
    """Return the CRDs that may define these kinds. A chart's CRDs run to megabytes, so the others are not parsed."""
    crds = (text for text in documents if "CustomResourceDefinition" in text)
    return _mappings(text for text in crds if any(kind in text for kind in kinds))


def read_secrets(documents: list[str]) -> list[Manifest]:
    """Return the Secrets that may tell an operator to use an external database."""
    return _mappings(text for text in documents if "-postgres-configuration" in text and "Secret" in text)


def named(manifest: Manifest, namespace: str) -> Manifest:
    """Return the manifest with the name and the namespace under which it is reported."""
    metadata = manifest.get("metadata") or {}
    names = {
        "name": metadata.get("name") or metadata.get("generateName"),
        "namespace": metadata.get("namespace") or namespace,
    }
    return {**manifest, "metadata": {**metadata, **names}}


def template_name(document: str) -> str:
    """Return the name of the template that a document comes from, for a message."""
    source = re.search(r"(?:# Source|/postrender-filename): '?([^'\n]*)", document)
    return source[1] if source else "a template"


def head_of(document: str) -> str:
    """Return a document's separator and leading comments."""
    match = _HEAD.match(document)
    return match[0].rstrip() if match else ""


def rewritten(text: str, document: Manifest, comment: str) -> str:
    """Return `document` as YAML, below the separator and the leading comments of `text` and one more comment."""
    body = yaml.serialize(_node(document), Dumper=yaml.SafeDumper, width=2**30)
    return f"{head_of(text)}\n# {comment}\n{body}".lstrip("\n")


def _is_test_hook(manifest: Manifest) -> bool:
    events = str(dig(manifest, "metadata", "annotations", _HOOK)).lower().split(",")
    return all(event.strip().startswith("test") for event in events)


def _mappings(documents: Iterable[str]) -> list[Manifest]:
    return [value for value in map(_parsed, documents) if isinstance(value, dict)]


def _parsed(text: str) -> Any:
    """Parse one document. As in Helm, the last of two equal keys counts."""
    try:
        return _value(yaml.compose(text, yaml_loader()))
    except (yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise PodspecError(f"{template_name(text)} is not valid YAML ({problem}); fix the chart") from None


def _value(node: Any) -> Any:
    if isinstance(node, yaml.MappingNode):
        yaml.constructor.SafeConstructor().flatten_mapping(node)
        return {_key(key): _value(item) for key, item in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if node is None or node.tag.endswith(":null"):
        return None
    is_tagged_as_text = node.tag == _TEXT_TAG and _implied_tag(node.value) != _TEXT_TAG
    if node.style or is_tagged_as_text:
        return node.value
    # Go and Python disagree on words such as 1e+09 and y, so those stay unquoted for Helm to judge.
    typed = with_yaml_types(Unquoted(node.value))
    return Unquoted(typed) if isinstance(typed, str) else typed


def _key(node: Any) -> str:
    """Return a mapping's key. Helm reads an unquoted `on` as "true" and 1.10 as "1.1", so those stay unquoted."""
    is_typed = not node.style and (node.tag != _TEXT_TAG or node.value in ("y", "Y", "n", "N"))
    return Unquoted(node.value) if is_typed else str(node.value)


def _node(value: Any) -> Any:
    if isinstance(value, dict):
        return yaml.MappingNode("tag:yaml.org,2002:map", [(_node(key), _node(item)) for key, item in value.items()])
    if isinstance(value, list):
        return yaml.SequenceNode("tag:yaml.org,2002:seq", [_node(item) for item in value])
    if isinstance(value, Unquoted):
        return yaml.ScalarNode(_implied_tag(value), str(value))
    if isinstance(value, str):
        is_plainly_text = re.fullmatch(r"[A-Za-z][-A-Za-z0-9_./]+", value)
        return yaml.ScalarNode(_TEXT_TAG, value, style=None if is_plainly_text else '"')
    return yaml.representer.SafeRepresenter().represent_data(value)


def _implied_tag(word: str) -> str:
    return yaml.resolver.Resolver().resolve(yaml.ScalarNode, word, (True, False))
