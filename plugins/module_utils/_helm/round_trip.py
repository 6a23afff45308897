"""Protects values from Helm 4, which reads and writes every document again before a post-renderer and after it.

On that way folded text gains blank lines, a final line break or a null may go, and a List is split whatever its items
share. So the renderer takes the documents from a dry run that has no renderer, and hands them back in a safe form.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .._errors import PodspecError
from .._yaml import yaml_loader
from .documents import head_of, split_documents, template_name
from .rehearsal import Release

with suppress(ImportError):  # The workspace module checks for it.
    import yaml

_RARE_BREAKS = frozenset("\x85\u2028\u2029")


def text_of(release: Release) -> str:
    """Return the release's documents, hooks included."""
    hooks = [f"---\n# Source: {hook['path']}\n{hook['manifest']}" for hook in release.get("hooks") or ()]
    return release.get("manifest", "") + "".join(hook.removesuffix("\n") + "\n" for hook in hooks)


def protected(text: str) -> str:
    """Return the text with those documents spelled anew that Helm 4 would alter."""
    return "".join(_respelt(document) if _is_fragile(document) else document for document in split_documents(text))


def check_lists(text: str) -> None:
    """Raise if Helm 4 has parted an alias from its anchor by splitting a List."""
    for document in split_documents(text):
        events = list(yaml.parse(document, yaml_loader()))
        anchors = {event.anchor for event in events if isinstance(event, (yaml.ScalarEvent, yaml.CollectionStartEvent))}
        if any(isinstance(event, yaml.AliasEvent) and event.anchor not in anchors for event in events):
            raise PodspecError(
                f"Helm 4 splits the List in {template_name(document)}, whose items share an anchor; "
                "install the chart's CRDs first, so that a dry run can show the List whole, or use Helm 3"
            )


def _is_fragile(document: str) -> bool:
    flow_styles = [False]
    for event in yaml.parse(document, yaml_loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            flow_styles.append(bool(event.flow_style))
        elif isinstance(event, yaml.CollectionEndEvent):
            flow_styles.pop()
        is_fragile_scalar = isinstance(event, yaml.ScalarEvent) and _is_fragile_scalar(event, flow_styles[-1])
        if is_fragile_scalar or isinstance(event, yaml.AliasEvent):
            return True
    return False


def _is_fragile_scalar(scalar: Any, in_flow_style: bool) -> bool:
    is_folded = scalar.style == ">"
    is_empty_null = in_flow_style and not scalar.style and not scalar.value
    # Where such text ends a document, it gains the line break that Helm puts between two documents.
    keeps_final_breaks = scalar.style == "|" and f"\n{scalar.value}".endswith("\n\n")
    return is_folded or is_empty_null or keeps_final_breaks or not _RARE_BREAKS.isdisjoint(scalar.value)


def _respelt(document: str) -> str:
    body = yaml.serialize(_sturdy(yaml.compose(document, yaml_loader())), Dumper=yaml.SafeDumper, width=2**30)
    return f"{head_of(document)}\n{body}".lstrip("\n")


def _sturdy(node: Any) -> Any:
    """Return a copy with no alias and no flow style. Unquoted words stay unquoted, so that Helm gives them types."""
    if isinstance(node, yaml.MappingNode):
        return yaml.MappingNode(node.tag, [(_sturdy(key), _sturdy(item)) for key, item in node.value], flow_style=False)
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(node.tag, [_sturdy(item) for item in node.value], flow_style=False)
    is_quoted = node.style or not _RARE_BREAKS.isdisjoint(node.value)
    return yaml.ScalarNode(node.tag, node.value, style='"' if is_quoted else None)
