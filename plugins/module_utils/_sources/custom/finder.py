"""Finds the places in a custom resource's schema that hold a pod's settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from ..._objects.kinds import PLACEMENT_FIELDS
from ..._schema.changes import Path, Step, is_within, path_text
from ..._schema.shapes import Shape, fold_name
from .layout import Field
from .paths import ANY_ENTRY
from .pod_fields import AFFINITIES, IN_BLOCK, IN_CONTAINER, IN_METADATA, IN_POD_SPEC, fields_in
from .sites import Site, template_site

# The schemas from `spec` down to a block: the schema at index N belongs to the first N steps of the block's path.
Chain = list[Shape]

# A wrapper is a block that only holds a pod's settings, so making one starts no new pods.
_WRAPPER_NAME = re.compile(r"spec|template|scheduling|(node)?placement|pod(template)?(spec|config|options|settings)?")
_POD_NAME = re.compile(r"pod(template)?")
_CONTAINER_NAME = re.compile(r"(?!init).*container")
_PREFIXED_TOLERATIONS = re.compile(r"(.+?)_?[tT]olerations")
_WORKLOAD_NAMES = {"deployment", "statefulset", "daemonset"}
# On its own, each of these also picks nodes for other things than pods, such as storage, addresses or a tenant.
_AMBIGUOUS_PLACEMENT = {"nodeSelector", "tolerations", "nodeAffinity"}


@lru_cache(maxsize=256)
def find_sites(schema: Shape) -> list[Site]:
    """Return the places in a kind's schema that hold a pod's settings, the outer ones first."""
    spec = schema.child("spec")
    sites = list(_sites_below([spec], (), []))
    takes_any_field = spec.keeps_unknown_fields or (schema.keeps_unknown_fields and not spec.fields)
    if takes_any_field and "template" not in spec.fields:
        sites.append(template_site(("template",), is_guess=True))
    return sites


def _sites_below(chain: Chain, path: Path, taken: list[Path]) -> Iterator[Site]:
    """Yield the sites in a block and below it. `taken` gathers their fields' paths, since no field serves two sites."""
    block = chain[-1]
    for site in _sites_at(chain, path):
        fields = [field for field in site.fields if not any(is_within(field.path, other) for other in taken)]
        taken += [field.path for field in fields]
        yield site._replace(fields=fields, switch_depths=_switch_depths(chain, path))
    children: list[tuple[Step, Shape]] = list(block.fields.items())
    if block.element:
        children.append((ANY_ENTRY, block.item))
    for step, child in children:
        is_block = child.kind in ("struct", "map", "list", "any") and step != "affinity"
        is_recursive = child in chain
        if is_block and not is_recursive and (*path, step) not in taken:
            yield from _sites_below([*chain, child], (*path, step), taken)


def _sites_at(chain: Chain, path: Path) -> Iterator[Site]:
    """Yield the sites whose fields lie right in this block."""
    block = chain[-1]
    if block.fields:
        yield from _own_site(chain, path)
        yield from _prefixed_sites(block, path)
    elif block.kind == "any" or (block.keeps_unknown_fields and block.item.kind == "any"):
        yield from _site_without_schema(path)


def _own_site(chain: Chain, path: Path) -> Iterator[Site]:
    """Yield the block itself as a site, if its fields are those of a pod."""
    block, name = chain[-1], _block_name(path)
    is_pod_spec = "containers" in block.fields and ("restartPolicy" in block.fields or name in ("spec", "podspec"))
    fields = fields_in(block, path, IN_POD_SPEC if is_pod_spec else IN_BLOCK)
    # A block named `affinity` that is not Kubernetes' affinity may hold the selector and the tolerations too.
    if "affinity" not in _placement_keys(fields):
        fields += fields_in(block.child("affinity"), (*path, "affinity"), IN_BLOCK)
    if not _describes_a_pod(fields, block, name):
        return
    if is_pod_spec and block.keeps_unknown_fields:
        fields += [field for field in _pod_spec_fields(path) if field.path[-1] not in block.fields]
    fields += _metadata_fields(chain, path)
    if not is_pod_spec:
        fields += _main_container_fields(chain, path)
    required = [field.path for field in fields if field.path[-1] == "containers" and "containers" in block.required]
    site_path = path[:-1] if _is_spec_of_template(path) else path
    yield Site(site_path, _one_per_slot(fields), required_lists=required, lists_all_containers=is_pod_spec)


def _prefixed_sites(block: Shape, path: Path) -> Iterator[Site]:
    """Yield a site for each further pod whose fields share a prefix, as backupNodeSelector and backupTolerations do."""
    for key in block.fields:
        if match := _PREFIXED_TOLERATIONS.fullmatch(key):
            fields = _one_per_slot(fields_in(block, path, IN_BLOCK, fold_name(match[1])))
            if len(_placement_keys(fields)) > 1:
                yield Site(path, fields, field_prefix=match[1])


def _site_without_schema(path: Path) -> Iterator[Site]:
    """Yield a block that may hold anything as a site, if its name says that it is a pod template or a pod spec."""
    name = _block_name(path)
    # An entry of a list has no name, so it takes the list's name in the singular.
    parent_name = _block_name(path[:-1]) or _block_name(path[:-2]).removesuffix("s")
    if name.endswith(("podtemplate", "podtemplatespec")) or name == "template":
        yield template_site(path, is_guess=name == "template")
    elif name == "spec" and parent_name.endswith("template"):
        yield template_site(path[:-1], is_guess=not parent_name.endswith("podtemplate"))
    elif name == "podspec":
        yield Site(path, _pod_spec_fields(path), lists_all_containers=True)


def _pod_spec_fields(path: Path) -> list[Field]:
    """Return all the fields of a pod spec, for a block that keeps fields which its schema does not name."""
    spec_fields = [field for field in template_site(()).fields if field.path[0] == "spec"]
    return [field._replace(path=(*path, field.path[1])) for field in spec_fields]


def _describes_a_pod(fields: list[Field], block: Shape, name: str) -> bool:
    """Tell whether a block with these pod-like fields is about a pod."""
    placement = _placement_keys(fields)
    if not placement:
        has_containers = any(field.slots[0].path == ("spec", "containers") for field in fields)
        return has_containers and name in ("spec", "podspec")
    if len(placement) > 1 or placement - _AMBIGUOUS_PLACEMENT:
        return True
    # One ambiguous field needs a second sign of a pod. Storage with node affinity has an image and replicas too.
    has_workload_fields = placement != {"nodeAffinity"} and bool(block.fields.keys() & {"image", "replicas"})
    has_pod_name = bool(_POD_NAME.fullmatch(name)) or name in ("podspec", "scheduling")
    return len(fields) > 1 or has_workload_fields or has_pod_name


def _placement_keys(fields: list[Field]) -> set[str]:
    """Return the names of the pod's placement fields that these fields stand for."""
    return {str(field.slots[0].path[-1]) for field in fields} & {*PLACEMENT_FIELDS, *AFFINITIES}


def _metadata_fields(chain: Chain, path: Path) -> Iterator[Field]:
    """Yield the fields for the pod's labels and annotations.

    They count only in a block that is named like a pod. Elsewhere, `labels` may be a Deployment's or a Service's.
    """
    block, name = chain[-1], _block_name(path)
    yield from fields_in(block.child("podMetadata"), (*path, "podMetadata"), IN_METADATA)
    if name != "spec" and not _POD_NAME.fullmatch(name):
        return
    if _is_spec_of_template(path):
        path, block = path[:-1], chain[-2]
    metadata = block.child("metadata")
    yield from fields_in(metadata, (*path, "metadata"), IN_METADATA)
    if "metadata" in block.fields and metadata.keeps_unknown_fields and not metadata.fields:
        yield from (field for field in template_site(path).fields if field.path[-2] == "metadata")
    yield from fields_in(block, path, IN_METADATA)


def _main_container_fields(chain: Chain, path: Path) -> Iterator[Field]:
    """Yield the main container's fields that lie outside the block: beside its wrappers, or in a container block."""
    while _WRAPPER_NAME.fullmatch(_block_name(path)):
        chain, path = chain[:-1], path[:-1]
        block = chain[-1]
        # A `securityContext` here may turn out to be the pod's, whose path is shorter than a container's.
        yield from (field for field in fields_in(block, path, IN_CONTAINER) if len(field.slots[0].path) > 2)
        container_keys = [key for key in block.fields if _CONTAINER_NAME.fullmatch(fold_name(key))]
        if len(container_keys) == 1:
            yield from fields_in(block.fields[container_keys[0]], (*path, container_keys[0]), IN_CONTAINER)


def _one_per_slot(fields: list[Field]) -> list[Field]:
    """Keep one field for each place in the pod. A field for the whole affinity displaces those for its pieces."""
    by_slot: dict[str, Field] = {}
    for field in sorted(fields, key=_precedence):
        by_slot.setdefault(path_text(field.slots[0].path), field)
    if "spec.affinity" not in by_slot:
        return list(by_slot.values())
    return [field for slot, field in by_slot.items() if not slot.startswith("spec.affinity.")]


def _precedence(field: Field) -> tuple[bool, bool]:
    """Sort podSecurityContext before securityContext, and Kubernetes' spelling before an older one beside it."""
    return not _block_name(field.path).startswith("pod"), field.path[-1] != field.slots[0].path[-1]


def _switch_depths(chain: Chain, path: Path) -> list[int]:
    """Return the depths of the blocks on the path that may start new pods by being there."""
    return [depth for depth in range(1, len(path) + 1) if not _is_wrapper(chain, path, depth)]


def _is_wrapper(chain: Chain, path: Path, depth: int) -> bool:
    """Tell whether the block at this depth of the path can be made without starting pods or inventing values."""
    block, name = chain[depth], _block_name(path[:depth])
    required = {key for key in block.required if block.child(key).default is None}
    written_anyway = {"containers", "spec", *map(str, path[depth : depth + 1])}
    if "enabled" in block.fields or not required <= written_anyway:
        return False
    # Where the parent has blocks for several kinds of workload, making one of them would choose the kind.
    workload_names = _WORKLOAD_NAMES & set(map(fold_name, chain[depth - 1].fields))
    return bool(_WRAPPER_NAME.fullmatch(name)) or (workload_names == {name} and name != "daemonset")


def _is_spec_of_template(path: Path) -> bool:
    return _block_name(path) == "spec" and len(path) > 1


def _block_name(path: Path) -> str:
    """Return the folded last key of the path, or empty text for the top and for an entry of a list."""
    return fold_name(path[-1]) if path and isinstance(path[-1], str) else ""
