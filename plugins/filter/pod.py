"""The filters that merge layers. The YAML file named after each filter documents it."""

from __future__ import annotations

from functools import partial
from typing import Any

from ansible.utils.vars import merge_hash

from ..module_utils._layers.layers import read_numbered_layers
from ..module_utils._layers.settings import Settings, read_parts
from ..module_utils._merge.blocks import combine_blocks, merge_field
from ..plugin_utils._filters import plain_filter, warn


def node_selector(*values: Any) -> dict[str, str]:
    """Merge node selectors into one mapping."""
    return merge_field("node_selector", values, warn).get("nodeSelector", {})


def tolerations(*values: Any) -> list[Any]:
    """Merge tolerations into one list."""
    return merge_field("tolerations", values, warn).get("tolerations", [])


def resources(*values: Any) -> dict[str, Any]:
    """Merge requests and limits into one `resources` mapping."""
    return merge_field("resources", values, warn).get("resources", {})


def env(*values: Any) -> dict[str, list[Any]]:
    """Merge environment variables into the two lists `env` and `envFrom`."""
    return {"env": [], "envFrom": [], **merge_field("env", values, warn)}


def combine(*blocks: Any, replace: Any = (), recursive: bool = True, list_merge: str = "replace") -> dict[Any, Any]:
    """Combine blocks as Ansible's `combine` does, but merge their pod settings by what they mean."""
    return combine_blocks(blocks, partial(merge_hash, recursive=recursive, list_merge=list_merge), warn, replace)


def merge(target: Any, *layers: Any, ignore: Any = (), replace: Any = (), parts: Any = None, crds: Any = None) -> Any:
    """Return the target with the layers merged into its pods."""
    # Ansible loads this file anew for each task, and the other filters need none of that code.
    from ..module_utils._sources.targets import merge_target

    return merge_target(target, _read_settings(layers, parts, ignore, replace), warn, crds)


def explain(target: Any, *layers: Any, ignore: Any = (), replace: Any = (), parts: Any = None, crds: Any = None) -> Any:
    """Return what `merge` would change in the target, and which layer makes each change."""
    from ..module_utils._sources.targets import explain_target

    return explain_target(target, _read_settings(layers, parts, ignore, replace), warn, crds)


def _read_settings(layers: Any, parts: Any, ignore: Any, replace: Any) -> Settings:
    return Settings(
        read_numbered_layers(layers, warn, ignore, replace), read_parts(parts, "parts", warn, ignore, replace)
    )


class FilterModule:
    """The class through which Ansible finds the filters in this file."""

    def filters(self) -> dict[str, Any]:
        """Return the filters by name."""
        functions = (node_selector, tolerations, resources, env, combine, merge, explain)
        return {function.__name__: plain_filter(function) for function in functions}
