"""The documents that Helm renders, read and written so that Helm's own YAML parser sees the same values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from .._errors import PodspecError
from .._objects.kinds import KINDS, dig, is_workload
from .._objects.reference import Manifest
from .._sources.registry import is_custom, is_custom_group
from .._yaml import Unquoted, with_yaml_types, yaml_loader

with suppress(ImportError):  # The workspace module checks for it.
    import yaml

_MAY_HOLD_WORKLOAD = re.compile(rf"""\bkind["']?\s*:\s*["']?({"|".join(KINDS)})\b""")
_API_GROUP = re.compile(r"""\bapiVersion["']?\s*:\s*["']?([-\w.]+)/""")
_MAY_BE_NEEDED = re.compile(
    r"(?m)^kind: *.?(LimitRange|Namespace|PersistentVolumeClaim|(Priority|Runtime)Class|ResourceQuota|ServiceAccount)"
)
_HEAD = re.compile(r"(---(?=\s)[ \t]*)?(\s*#.*|\s*\n)*")
_TEXT_TAG = "tag:yaml.org,2002:str"


def split_documents(text: str) -> list[str]:
    """Joined again, they give the text."""
    return re.split(r"(?m)^(?=---(?:\s|\Z))", text)


def read_document(text: str) -> Any:
    """None for a document that holds no workload or custom resource."""
    may_hold_pods = _MAY_HOLD_WORKLOAD.search(text) or any(map(is_custom_group, _API_GROUP.findall(text)))
    return _parsed(text) if may_hold_pods else None


def read_for_preflight(text: str) -> list[Manifest]:
    """The workloads, and the objects that their pods may need. The chart's tests are left out: no install runs them."""
    pieces = split_documents(text)
    needed = (_parsed(each) for each in pieces if _MAY_BE_NEEDED.search(each) and not read_document(each))
    manifests = [*read_workloads(text), *(each for each in needed if isinstance(each, dict) and "kind" in each)]
    return [
        each for each in manifests if not str(dig(each, "metadata", "annotations", "helm.sh/hook")).startswith("test")
    ]


def read_crds(pieces: list[str], kinds: Collection[str]) -> list[Manifest]:
    """Those that may define these kinds. A chart's CRDs run to megabytes, so the others are not parsed."""
    texts = (text for text in pieces if "CustomResourceDefinition" in text and any(kind in text for kind in kinds))
    return [document for document in map(_parsed, texts) if isinstance(document, dict)]


def read_secrets(pieces: list[str]) -> list[Manifest]:
    """Those that may tell an operator to use an external database."""
    texts = (text for text in pieces if "-postgres-configuration" in text and "Secret" in text)
    return [document for document in map(_parsed, texts) if isinstance(document, dict)]


def _parsed(text: str) -> Any:
    """As in Helm, the last of two equal keys counts."""
    try:
        return _value(yaml.compose(text, yaml_loader()))
    except (yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise PodspecError(f"{template_name(text)} is not valid YAML ({problem}); mend the chart") from None


def template_name(piece: str) -> str:
    source = re.search(r"(?:# Source|/postrender-filename): '?([^'\n]*)", piece)
    return source[1] if source else "a template"


def head_of(piece: str) -> str:
    """Its separator and leading comments."""
    return match[0].rstrip() if (match := _HEAD.match(piece)) else ""


def workloads_in(document: Any) -> Iterator[Manifest]:
    """The document itself, or the items of a `kind: List`. Any custom resource may hold pods."""
    if isinstance(document, dict) and str(document.get("kind")).endswith("List") and "items" in document:
        for item in document["items"] or ():
            yield from workloads_in(item)
    elif isinstance(document, dict) and (is_workload(document) or is_custom(document)):
        yield document


def read_workloads(text: str) -> list[Manifest]:
    return [workload for piece in split_documents(text) for workload in workloads_in(read_document(piece))]


def rewritten(text: str, document: Manifest, comment: str) -> str:
    """`document` in place of `text`, whose separator and leading comments stay."""
    body = yaml.serialize(_node(document), Dumper=yaml.SafeDumper, width=2**30)
    return f"{head_of(text)}\n# {comment}\n{body}".lstrip("\n")


def _value(node: Any) -> Any:
    if isinstance(node, yaml.MappingNode):
        yaml.constructor.SafeConstructor().flatten_mapping(node)
        return {_key(key): _value(item) for key, item in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if node is None or node.tag.endswith(":null"):
        return None
    if node.style or (node.tag == _TEXT_TAG != _implied_tag(node.value)):
        return node.value
    # Go and Python disagree on words such as 1e+09 and y, so those stay unquoted for Helm to judge.
    typed = with_yaml_types(Unquoted(node.value))
    return Unquoted(typed) if isinstance(typed, str) else typed


def _key(node: Any) -> str:
    """Helm reads the unquoted key `on` as "true" and 1.10 as "1.1", so such a key stays unquoted."""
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
