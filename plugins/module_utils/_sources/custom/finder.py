"""Finds the places in a custom resource's schema that hold a pod's settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from ..._objects.kinds import PLACEMENT_FIELDS
from ..._schema.changes import Path, Step, is_within, path_text
from ..._schema.shapes import Shape, fold_name
from .layout import Field
from .paths import EACH
from .pod_fields import AFFINITIES, IN_BLOCK, IN_CONTAINER, IN_METADATA, IN_POD_SPEC, fields_in
from .sites import Site, template_site

Chain = list[Shape]  # The schemas from `spec` down to a block, one for each prefix of its path.

# Blocks that only hold a pod's settings, so that making one switches nothing on.
_WRAPPER = re.compile(r"spec|template|scheduling|(node)?placement|pod(template)?(spec|config|options|settings)?")
_POD = re.compile(r"pod(template)?")
_WORKLOADS = {"deployment", "statefulset", "daemonset"}


@lru_cache(maxsize=256)
def find_sites(schema: Shape) -> list[Site]:
    """Outer ones first."""
    spec = schema.child("spec")
    if spec.keeps_unknown_fields or (schema.keeps_unknown_fields and not spec.fields):
        return [*_sites([spec], (), []), *([] if "template" in spec.fields else [template_site(("template",), True)])]
    return list(_sites([spec], (), []))


def _sites(chain: Chain, path: Path, taken: list[Path]) -> Iterator[Site]:
    """`taken` gathers the fields that have a part, since no field serves two."""
    block = chain[-1]
    for site in _sites_at(chain, path):
        fields = [field for field in site.fields if not any(is_within(field.path, each) for each in taken)]
        taken += [field.path for field in fields]
        yield site._replace(fields=fields, switches=_switches(chain, path))
    inner: list[tuple[Step, Shape]] = [*block.fields.items(), *([(EACH, block.item)] if block.element else [])]
    for step, schema in inner:
        is_block = schema.kind in ("struct", "map", "list", "any") and step != "affinity"
        if is_block and schema not in chain and (*path, step) not in taken:
            yield from _sites([*chain, schema], (*path, step), taken)


def _sites_at(chain: Chain, path: Path) -> Iterator[Site]:
    block, name = chain[-1], _name(path)
    if not block.fields:
        if name and (block.kind == "any" or (block.keeps_unknown_fields and block.item.kind == "any")):
            yield from _open_sites(chain, path)
        return
    is_pod_spec = "containers" in block.fields and ("restartPolicy" in block.fields or name in ("spec", "podspec"))
    fields = fields_in(block, path, IN_POD_SPEC if is_pod_spec else IN_BLOCK)
    if "affinity" not in _placement(fields):  # A block of that name may hold the selector and tolerations too.
        fields += fields_in(block.child("affinity"), (*path, "affinity"), IN_BLOCK)
    if _is_a_pods(fields, block, name):
        is_template = name == "spec" and len(path) > 1
        fields += [*_metadata(chain, path), *([] if is_pod_spec else _main_container(chain, path))]
        required = [field.path for field in fields if field.path[-1] == "containers" and "containers" in block.required]
        own = path[:-1] if is_template else path
        yield Site(own, _distinct(fields), required=required, lists_all_containers=is_pod_spec)
    # Another pod may have fields beside these, such as backupNodeSelector and backupTolerations.
    for prefix in (match[1] for key in block.fields if (match := re.fullmatch(r"(.+?)_?[tT]olerations", key))):
        fields = _distinct(fields_in(block, path, IN_BLOCK, fold_name(prefix)))
        if len(_placement(fields)) > 1:
            yield Site(path, fields, suffix=prefix)


def _open_sites(chain: Chain, path: Path) -> Iterator[Site]:
    """A block with no schema is known by its name alone."""
    name, above = _name(path), _name(path[:-1]) or _name(path[:-2]).removesuffix("s")
    if name.endswith(("podtemplate", "podtemplatespec")) or name == "template":
        yield template_site(path, is_guess=name == "template")
    elif name == "spec" and above.endswith("template"):
        yield template_site(path[:-1], is_guess=not above.endswith("podtemplate"))
    elif name == "podspec":
        specs = [field for field in template_site(()).fields if field.path[0] == "spec"]
        yield Site(path, [field._replace(path=(*path, field.path[1])) for field in specs], lists_all_containers=True)


def _is_a_pods(fields: list[Field], block: Shape, name: str) -> bool:
    """A selector, tolerations or node affinity on their own also pick nodes for storage, addresses or a tenant."""
    placement = _placement(fields)
    if len(placement) > 1 or placement - {"nodeSelector", "tolerations", "nodeAffinity"}:
        return True
    has_containers = any(field.slots[0].path == ("spec", "containers") for field in fields)
    signs = set() if placement == {"nodeAffinity"} else block.fields.keys() & {"image", "replicas"}
    has_signs = len(fields) > 1 or signs or _POD.fullmatch(name) or name in ("podspec", "scheduling")
    return bool(has_signs if placement else has_containers and name in ("spec", "podspec"))


def _placement(fields: list[Field]) -> set[str]:
    return {key for field in fields if (key := str(field.slots[0].path[-1])) in (*PLACEMENT_FIELDS, *AFFINITIES)}


def _metadata(chain: Chain, path: Path) -> Iterator[Field]:
    """Elsewhere, `labels` may be those of a Deployment or a Service."""
    block, name = chain[-1], _name(path)
    yield from fields_in(block.child("podMetadata"), (*path, "podMetadata"), IN_METADATA)
    if name == "spec" and len(path) > 1:
        chain, path, block = chain[:-1], path[:-1], chain[-2]
    if name == "spec" or _POD.fullmatch(name):
        metadata = block.child("metadata")
        yield from fields_in(metadata, (*path, "metadata"), IN_METADATA)
        if "metadata" in block.fields and metadata.keeps_unknown_fields and not metadata.fields:
            yield from (field for field in template_site(path).fields if field.path[-2] == "metadata")
        yield from fields_in(block, path, IN_METADATA)


def _main_container(chain: Chain, path: Path) -> Iterator[Field]:
    """Its settings lie beside the wrappers, or in the one container block there."""
    while _WRAPPER.fullmatch(_name(path)):
        chain, path = chain[:-1], path[:-1]
        yield from (field for field in fields_in(chain[-1], path, IN_CONTAINER) if field.slots[0].path[2:])
        names = [key for key in chain[-1].fields if re.fullmatch(r"(?!init).*container", fold_name(key))]
        if len(names) == 1:
            yield from fields_in(chain[-1].fields[names[0]], (*path, names[0]), IN_CONTAINER)


def _distinct(fields: list[Field]) -> list[Field]:
    """One for each slot. A whole affinity holds its pieces."""
    by_slot: dict[str, Field] = {}
    for field in sorted(fields, key=_precedence):
        by_slot.setdefault(path_text(field.slots[0].path), field)
    is_whole = "spec.affinity" in by_slot
    return [field for slot, field in by_slot.items() if not (is_whole and slot.startswith("spec.affinity."))]


def _precedence(field: Field) -> tuple[bool, bool]:
    """podSecurityContext before securityContext, and Kubernetes' spelling before an older one beside it."""
    return not _name(field.path).startswith("pod"), field.path[-1] != field.slots[0].path[-1]


def _switches(chain: Chain, path: Path) -> list[int]:
    def is_wrapper(depth: int) -> bool:
        block = chain[depth]
        needed = {key for key in block.required if block.child(key).default is None}
        is_bare = "enabled" not in block.fields and needed <= {"containers", "spec", *map(str, path[depth : depth + 1])}
        # Where there are several kinds of workload, the block chooses one.
        name, kinds = _name(path[:depth]), _WORKLOADS & set(map(fold_name, chain[depth - 1].fields))
        return is_bare and bool(_WRAPPER.fullmatch(name) or (kinds == {name} and name != "daemonset"))

    return [depth for depth in range(1, len(path) + 1) if not is_wrapper(depth)]


def _name(path: Path) -> str:
    return fold_name(path[-1]) if path and isinstance(path[-1], str) else ""
