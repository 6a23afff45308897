"""The filters that merge layers. Each has its docs in the YAML file of its name."""

from __future__ import annotations

from functools import partial
from typing import Any

from ansible.utils.vars import merge_hash

from ..module_utils._layers.layers import read_numbered_layers
from ..module_utils._layers.settings import Settings, read_parts
from ..module_utils._merge.blocks import combine_blocks, merge_field
from ..module_utils._sources.targets import explain_target, merge_target
from ..plugin_utils._filters import plain_filter, warn


def node_selector(*values: Any) -> dict[str, str]:
    return merge_field("node_selector", values, warn).get("nodeSelector", {})


def tolerations(*values: Any) -> list[Any]:
    return merge_field("tolerations", values, warn).get("tolerations", [])


def resources(*values: Any) -> dict[str, Any]:
    return merge_field("resources", values, warn).get("resources", {})


def env(*values: Any) -> dict[str, list[Any]]:
    return {"env": [], "envFrom": [], **merge_field("env", values, warn)}


def combine(*blocks: Any, replace: Any = (), recursive: bool = True, list_merge: str = "replace") -> dict[Any, Any]:
    return combine_blocks(blocks, partial(merge_hash, recursive=recursive, list_merge=list_merge), warn, replace)


def merge(target: Any, *layers: Any, ignore: Any = (), replace: Any = (), parts: Any = None, crds: Any = None) -> Any:
    return merge_target(target, _settings(layers, parts, ignore, replace), warn, crds)


def explain(target: Any, *layers: Any, ignore: Any = (), replace: Any = (), parts: Any = None, crds: Any = None) -> Any:
    return explain_target(target, _settings(layers, parts, ignore, replace), warn, crds)


def _settings(layers: Any, parts: Any, ignore: Any, replace: Any) -> Settings:
    return Settings(
        read_numbered_layers(layers, warn, ignore, replace), read_parts(parts, "parts", warn, ignore, replace)
    )


class FilterModule:
    def filters(self) -> dict[str, Any]:
        functions = (node_selector, tolerations, resources, env, combine, merge, explain)
        return {function.__name__: plain_filter(function) for function in functions}
