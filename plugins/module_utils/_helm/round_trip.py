"""Helm 4 reads and writes every document again, before a post-renderer and after it, and some values do not survive.

Folded text gains blank lines, a final line break or a null may go, and a List is split whatever its items share. So
the renderer takes the documents from a dry run that has no renderer, and hands them back in a form that does survive.
"""

from __future__ import annotations

from collections.abc import Iterator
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
    """The release's documents, hooks included."""
    hooks = [f"---\n# Source: {hook['path']}\n{hook['manifest']}" for hook in release.get("hooks") or ()]
    return release.get("manifest", "") + "".join(hook.removesuffix("\n") + "\n" for hook in hooks)


def protected(text: str) -> str:
    return "".join(_respelt(piece) if any(_fragile_events(piece)) else piece for piece in split_documents(text))


def check_lists(text: str) -> None:
    """For Helm 4's own text, where an alias may have been parted from its anchor."""
    for piece in split_documents(text):
        events = list(yaml.parse(piece, yaml_loader()))
        anchors = {event.anchor for event in events if isinstance(event, (yaml.ScalarEvent, yaml.CollectionStartEvent))}
        if any(isinstance(event, yaml.AliasEvent) and event.anchor not in anchors for event in events):
            raise PodspecError(
                f"Helm 4 splits the List in {template_name(piece)}, whose items share an anchor; "
                "install the chart's CRDs first, so that a dry run can show the List whole, or use Helm 3"
            )


def _fragile_events(piece: str) -> Iterator[Any]:
    in_flow = [False]
    for event in yaml.parse(piece, yaml_loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            in_flow.append(bool(event.flow_style))
        elif isinstance(event, yaml.CollectionEndEvent):
            in_flow.pop()
        elif isinstance(event, yaml.ScalarEvent):
            is_lost_null = in_flow[-1] and not (event.style or event.value)
            # Where such text ends a document, it gains the line break that Helm puts between two.
            keeps_breaks = event.style == "|" and f"\n{event.value}".endswith("\n\n")
            if event.style == ">" or is_lost_null or keeps_breaks or not _RARE_BREAKS.isdisjoint(event.value):
                yield event
        elif isinstance(event, yaml.AliasEvent):
            yield event


def _respelt(piece: str) -> str:
    body = yaml.serialize(_sturdy(yaml.compose(piece, yaml_loader())), Dumper=yaml.SafeDumper, width=2**30)
    return f"{head_of(piece)}\n{body}".lstrip("\n")


def _sturdy(node: Any) -> Any:
    """A copy with no alias and no flow style. Unquoted words stay so, for Helm to type."""
    if isinstance(node, yaml.MappingNode):
        return yaml.MappingNode(node.tag, [(_sturdy(key), _sturdy(item)) for key, item in node.value], flow_style=False)
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(node.tag, [_sturdy(item) for item in node.value], flow_style=False)
    is_quoted = node.style or not _RARE_BREAKS.isdisjoint(node.value)
    return yaml.ScalarNode(node.tag, node.value, style='"' if is_quoted else None)
