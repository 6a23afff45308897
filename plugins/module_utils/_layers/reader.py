"""Turns what a user wrote into a patch, which has Kubernetes' names and types and keeps `null` and `$patch`."""

from __future__ import annotations

import re
from typing import Any

from .._errors import Warn
from .._limits import MAX_DEPTH, MAX_SIZE, TOO_BIG, TOO_DEEP
from .._schema.labels import check_label_key
from .._schema.shapes import AMOUNT, PATCH, Shape, fold_name
from .._wording import nearest, suggestion, type_name
from .._yaml import Unquoted, parse_documents, with_yaml_types
from .amount_rules import read_amount_rule
from .autopilot_key import read_switch
from .directives import OWN
from .env_mapping import expand_env
from .resources import refuse_claim_storage, resource_name, unlikely_amounts
from .scalars import TEXT_KINDS, as_key, as_text, read_scalar
from .short_forms import expand_short_form
from .where import Where

# Blank text reads as this value, which changes nothing. Null is different: it removes a field.
BLANK: Any = object()

# Under `spec`, an unknown word may come from a newer Kubernetes. It counts as a typo only if it is this similar to a
# known word. Elsewhere every unknown word is an error, and a looser likeness is enough for a suggestion.
_TYPO_CUTOFF = 0.8
_SUGGESTION_CUTOFF = 0.6
_IGNORE_HINT = " (if it is not a pod setting, add it to the ignore list of merge, apply or the workloads role)"
# Juju's pod spec calls a container's environment `config` in version 2, and `envConfig` in version 3.
_JUJU_ENV_KEYS = ("config", "envconfig")


def snake_case(name: str) -> str:
    """Return a camelCase name in snake_case."""
    return re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


class LayerReader:
    """Reads one layer, and holds it to the size limit however it is split into texts and aliases."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._size = 0

    def count_size(self, size: int, where: Where) -> None:
        """Add to the size that has been read, and refuse the layer once that passes the limit."""
        self._size += size
        if self._size > MAX_SIZE:
            raise Where(where.layer).error(f"the layer {TOO_BIG}")

    def parsed(self, value: Any, where: Where) -> Any:
        """Return the structure that YAML or JSON text holds, and any other value as it is.

        Text that was quoted more than once is parsed again. At the top of a layer, several documents make a list.
        """
        while isinstance(value, str) and not isinstance(value, Unquoted):
            documents = where.call(parse_documents, value)
            if not documents:
                return None if value.strip() == "null" else BLANK
            if len(documents) > 1 and where.path:
                raise where.error("the text holds several YAML documents; remove the --- between them")
            value = documents[0] if len(documents) == 1 else documents
        return value

    def read(self, shape: Shape, value: Any, where: Where) -> Any:
        """Return the patch for a value of this shape. None removes the field, and BLANK leaves it alone."""
        if shape.kind == "any":
            return self._read_untyped(value, where, depth=where.path.count(".") + 1)
        if shape.kind in ("struct", "map", "list"):
            return self._read_collection(shape, value, where)
        if shape.name == AMOUNT:
            return self._read_amount(shape, value, where)
        return self._read_scalar(shape, value, where)

    def _read_amount(self, shape: Shape, value: Any, where: Where) -> Any:
        """Return a request or a limit, which is a quantity or a rule."""
        # No quantity has a colon, so such text can only be a rule.
        if isinstance(value, str) and ":" in value:
            value = self.parsed(value, where)
        if not isinstance(value, dict):
            return value if value is BLANK else self._read_scalar(shape, value, where)
        self.count_size(len(value), where)
        return read_amount_rule(value, where) or BLANK

    def _read_collection(self, shape: Shape, value: Any, where: Where) -> Any:
        self.count_size(1, where)
        if value == OWN and _is_pod_selector(where):
            return OWN
        value = self.parsed(value, where)
        if value is None or value is BLANK:
            return value
        if shape.item.name == "Container" and isinstance(value, dict):
            value = {name: self._parsed_container(settings, where.entry(name)) for name, settings in value.items()}
        if shape.name == "Autopilot" and not isinstance(value, (dict, list)):
            return where.call(read_switch, value)
        value = where.call(expand_short_form, shape, value)
        if shape.kind == "list" and isinstance(value, list):
            return self._read_list(shape, value, where)
        if shape.kind != "list" and isinstance(value, dict):
            return self._read_mapping(shape, value, where)
        if value in ([], {}):
            return BLANK
        expected = "a list, such as [a, b] or lines that start with -" if shape.kind == "list" else "a mapping"
        raise where.error(f"expected {expected}; got {type_name(value)}")

    def _parsed_container(self, settings: Any, where: Where) -> Any:
        settings = self.parsed(settings, where)
        return {} if settings is BLANK else settings

    def _read_scalar(self, shape: Shape, value: Any, where: Where) -> Any:
        self.count_size(_own_size(value), where)
        if value is None:
            return None
        if isinstance(value, str) and shape.kind not in TEXT_KINDS:
            if not value.strip():
                return BLANK
            if shape.choices and _is_under_spec(where) and not nearest(fold_name(value), shape.choices, _TYPO_CUTOFF):
                self._warn(where.message(f"{value[:80]!r} is not a value that this collection knows; it is passed on"))
                return str(value)
        return where.call(read_scalar, shape, value)

    def _read_list(self, shape: Shape, entries: list[Any], where: Where) -> list[Any]:
        patch = []
        for index, entry in enumerate(entries):
            is_directive = isinstance(entry, dict) and list(entry) == [PATCH]
            if is_directive:
                if entry[PATCH] != "replace":
                    raise where.entry(index).error("$patch alone must be replace; to delete, add the fields to match")
                patch.append({PATCH: "replace"})
                continue
            item = self.read(shape.item, entry, where.entry(_entry_label(shape, entry, index)))
            if item is None and shape.item.kind != "struct":
                raise where.entry(index).error("the entry is null; remove it, or quote it")
            if item is not None and item is not BLANK:
                patch.append(item)
        return patch

    def _read_mapping(self, shape: Shape, mapping: dict[Any, Any], where: Where) -> dict[str, Any]:
        patch: dict[str, Any] = {}
        env_from: list[Any] = []
        for raw_key, value in mapping.items():
            key = self._read_key(raw_key, where)
            here = where.key(key)
            if key == PATCH:
                patch[PATCH] = _read_directive(value, here)
                continue
            name = self._field_name(shape, key, here) if shape.kind == "struct" else _map_key(shape, key, here)
            if name == "env" and name in shape.fields:
                value = self.parsed(value, here)
                if isinstance(value, dict):
                    # A mapping of variables may also import whole Secrets and ConfigMaps, which go to `envFrom`.
                    value, imports = expand_env(value, here)
                    env_from = self.read(shape.fields["envFrom"], imports, here)
            item = BLANK if value is BLANK else self.read(shape.child(name), value, here)
            if item is not BLANK and patch.setdefault(name, item) != item:
                raise here.error(f"{name} is given twice, in two spellings; keep one")
        if env_from:
            patch["envFrom"] = [*(patch.get("envFrom") or ()), *env_from]
        self._check_resources(shape, patch, where)
        return patch

    def _check_resources(self, shape: Shape, patch: dict[str, Any], where: Where) -> None:
        # A volume claim's resources have another type, VolumeResourceRequirements, and so may have `storage`.
        if shape.name == "ResourceRequirements":
            refuse_claim_storage(patch, where)
        if shape.item.kind == "quantity":
            for problem in unlikely_amounts(patch):
                self._warn(where.message(problem))

    def _read_key(self, key: Any, where: Where) -> str:
        text = where.call(as_key, key)
        self.count_size(len(text), where)
        return text

    def _field_name(self, shape: Shape, key: str, where: Where) -> str:
        """Return Kubernetes' name for a struct's key. Under `spec`, an unknown key that is no typo is passed on."""
        if name := shape.spellings.get(fold_name(key)):
            return name
        # An operator's block has keys of its own beside the pod's, and its user needs to know about `ignore`.
        hint = _IGNORE_HINT if shape.name == "Layer" else ""
        if fold_name(key) in _JUJU_ENV_KEYS and "env" in shape.fields:
            raise where.error(f"unknown key; rename it to env, which takes the same mapping as Juju's {key}{hint}")
        may_be_new_field = _is_under_spec(where) and key.replace("_", "").isalnum()
        if guess := nearest(fold_name(key), shape.spellings, _TYPO_CUTOFF if may_be_new_field else _SUGGESTION_CUTOFF):
            name = shape.spellings[guess]
            raise where.error(f"unknown key; did you mean {snake_case(name) if key.islower() else name}?{hint}")
        if not may_be_new_field:
            raise where.error(f"unknown key; {suggestion(key, map(snake_case, shape.fields))}{hint}")
        self._warn(where.message("not a field that this collection knows; it is passed on unchecked"))
        return _camel_case(key)

    def _read_untyped(self, value: Any, where: Where, depth: int) -> Any:
        """Return a value whose shape is not known, with the types that YAML gives it."""
        if depth > MAX_DEPTH:
            raise where.error(f"the value {TOO_DEEP}")
        self.count_size(_own_size(value), where)
        if isinstance(value, dict):
            return {
                self._read_key(key, where): self._read_untyped(item, where, depth + 1) for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._read_untyped(item, where, depth + 1) for item in value]
        if value is None or isinstance(value, (str, int, float)):
            return with_yaml_types(value)
        return where.call(as_text, value)


def _own_size(value: Any) -> int:
    """Return what a value counts towards the size limit, without the values inside it."""
    return len(value) + 1 if isinstance(value, str) else 1


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z0-9])", lambda match: match[1].upper(), name)


def _is_under_spec(where: Where) -> bool:
    return where.path == "spec" or where.path.startswith("spec.")


def _is_pod_selector(where: Where) -> bool:
    """Return whether this is a label selector that selects pods. One in a volume selects something else."""
    return fold_name(where.path).endswith("labelselector") and "volumes" not in where.path


def _entry_label(shape: Shape, entry: Any, index: int) -> str | int:
    """Return what messages call a list's entry: its name if it has one, or else its index."""
    name = entry.get("name") if isinstance(entry, dict) and "name" in shape.keys else None
    if not isinstance(name, str) or not name:
        return index
    # If a variable was mistyped as `name: A=secret`, the part after the sign must not be shown.
    return name.partition("=")[0][:80]


def _read_directive(value: Any, where: Where) -> str:
    if value not in ("replace", "delete"):
        raise where.error("expected replace or delete")
    return str(value)


def _map_key(shape: Shape, key: str, where: Where) -> str:
    """Return a map's key as Kubernetes spells it, after checking it as a resource's, label's or annotation's name."""
    if shape.item.kind == "quantity":
        return where.call(resource_name, key)
    if shape.item.kind == "label":
        where.call(check_label_key, key)
    elif shape.item.kind == "annotation":
        # Unlike a label's prefix, an annotation's may have capitals.
        prefix, slash, name = key.rpartition("/")
        where.call(check_label_key, prefix.lower() + slash + name)
    return key
