"""Turns what a user wrote into a patch: Kubernetes' names and types, with `null` and `$patch` kept."""

from __future__ import annotations

import re
from typing import Any

from .._errors import Warn
from .._limits import MAX_DEPTH, MAX_SIZE, TOO_BIG, TOO_DEEP
from .._schema.labels import check_label_key
from .._schema.shapes import PATCH, Shape, fold_name
from .._wording import nearest, suggestion, type_name
from .._yaml import Unquoted, parse_documents, with_yaml_types
from .autopilot_key import read_switch
from .directives import OWN
from .env_mapping import expand_env
from .resources import refuse_claim_storage, resource_name, unlikely_amounts
from .scalars import TEXT_KINDS, as_key, as_text, read_scalar
from .short_forms import expand
from .where import Where

BLANK: Any = object()  # What blank text reads as. It differs from null, which removes.
TYPO_CUTOFF = 0.8
_OR_IGNORE = " (a key that is no pod setting goes in the ignore list of merge, apply or the workloads role)"
# Juju's pod spec calls a container's environment `config` in version 2, and `envConfig` in version 3.
_JUJU_ENV_KEYS = ("config", "envconfig")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


def _under_spec(where: Where) -> bool:
    return where.path == "spec" or where.path.startswith("spec.")


class LayerReader:
    """Reads one layer, and holds it to the size limit however it is split into texts and aliases."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._room = MAX_SIZE

    def spend(self, size: int, where: Where) -> None:
        self._room -= size
        if self._room < 0:
            raise Where(where.layer).error(f"the layer {TOO_BIG}")

    def parsed(self, value: Any, where: Where) -> Any:
        """The structure in a text; any other value as it is."""
        while isinstance(value, str) and not isinstance(value, Unquoted):
            documents = where.call(parse_documents, value)
            if not documents:
                return None if value.strip() == "null" else BLANK
            if len(documents) > 1 and where.path:
                raise where.error("the text holds several YAML documents; remove the --- between them")
            value = documents[0] if len(documents) == 1 else documents
        return value

    def read(self, shape: Shape, value: Any, where: Where) -> Any:
        if shape.kind == "any":
            return self._anything(value, where, where.path.count(".") + 1)
        if shape.kind not in ("struct", "map", "list"):
            return self._scalar(shape, value, where)
        self.spend(1, where)
        if value == OWN and fold_name(where.path).endswith("labelselector") and "volumes" not in where.path:
            return OWN
        value = self.parsed(value, where)
        if shape.item.name == "Container" and isinstance(value, dict):
            value = {name: self._container_settings(each, name, where) for name, each in value.items()}
        if value is None or value is BLANK:
            return value
        if shape.name == "Autopilot" and not isinstance(value, (dict, list)):
            return where.call(read_switch, value)
        value = where.call(expand, shape, value)
        if not isinstance(value, list if shape.kind == "list" else dict):
            if value in ([], {}):
                return BLANK
            expected = "a list, such as [a, b] or lines that start with -" if shape.kind == "list" else "a mapping"
            raise where.error(f"expected {expected}; got {type_name(value)}")
        return self._mapping(shape, value, where) if isinstance(value, dict) else self._list(shape, value, where)

    def _container_settings(self, settings: Any, name: Any, where: Where) -> Any:
        settings = self.parsed(settings, where.entry(name))
        return {} if settings is BLANK else settings

    def _scalar(self, shape: Shape, value: Any, where: Where) -> Any:
        self.spend(len(value) + 1 if isinstance(value, str) else 1, where)
        if value is None:
            return None
        if isinstance(value, str) and shape.kind not in TEXT_KINDS:
            if not value.strip():
                return BLANK
            if shape.choices and _under_spec(where) and not nearest(fold_name(value), shape.choices, TYPO_CUTOFF):
                self._warn(where.message(f"{value[:80]!r} is not a value that this collection knows; it is passed on"))
                return str(value)
        return where.call(read_scalar, shape, value)

    def _list(self, shape: Shape, entries: Any, where: Where) -> list[Any]:
        patch = []
        for index, entry in enumerate(entries):
            if isinstance(entry, dict) and list(entry) == [PATCH]:
                if entry[PATCH] != "replace":
                    raise where.entry(index).error("$patch alone must be replace; to delete, add the fields to match")
                patch.append({PATCH: "replace"})
                continue
            name = entry.get("name") if isinstance(entry, dict) and "name" in shape.keys else None
            # What follows = in a mistyped variable's name is its value.
            label = name.partition("=")[0][:80] if isinstance(name, str) and name else index
            item = self.read(shape.item, entry, where.entry(label))
            if item is None and shape.item.kind != "struct":
                raise where.entry(index).error("the entry is null; remove it, or quote it")
            if item is not None and item is not BLANK:
                patch.append(item)
        return patch

    def _mapping(self, shape: Shape, mapping: dict[Any, Any], where: Where) -> dict[str, Any]:
        patch: dict[str, Any] = {}
        env_from: list[Any] = []
        for raw_key, value in mapping.items():
            key = self._key(raw_key, where)
            if key == PATCH:
                if value not in ("replace", "delete"):
                    raise where.key(key).error("expected replace or delete")
                patch[PATCH] = str(value)
                continue
            here = where.key(key)
            name = self._field_name(shape, key, here) if shape.kind == "struct" else self._map_key(shape, key, here)
            if name == "env" and name in shape.fields and isinstance(value := self.parsed(value, here), dict):
                value, sources = expand_env(value, here)
                env_from = self.read(shape.fields["envFrom"], sources, here)
            item = BLANK if value is BLANK else self.read(shape.child(name), value, here)
            if item is not BLANK and patch.setdefault(name, item) != item:
                raise here.error(f"{name} is given twice, in two spellings; keep one")
        if env_from:
            patch["envFrom"] = [*(patch.get("envFrom") or ()), *env_from]
        if shape.name == "ResourceRequirements":  # A claim's resources have a shape of their own.
            refuse_claim_storage(patch, where)
        if shape.item.kind == "quantity":
            for problem in unlikely_amounts(patch):
                self._warn(where.message(problem))
        return patch

    def _key(self, key: Any, where: Where) -> str:
        text = where.call(as_key, key)
        self.spend(len(text), where)
        return text

    def _field_name(self, shape: Shape, key: str, where: Where) -> str:
        if name := shape.spellings.get(fold_name(key)):
            return name
        lenient = _under_spec(where) and key.replace("_", "").isalnum()
        # An operator's block has keys of its own beside the pod's.
        or_ignore = _OR_IGNORE if shape.name == "Layer" else ""
        if fold_name(key) in _JUJU_ENV_KEYS and "env" in shape.fields:
            raise where.error(f"unknown key; rename it to env, which takes the same mapping as Juju's {key}{or_ignore}")
        if guess := nearest(fold_name(key), shape.spellings, TYPO_CUTOFF if lenient else 0.6):
            name = shape.spellings[guess]
            raise where.error(f"unknown key; did you mean {snake_case(name) if key.islower() else name}?{or_ignore}")
        if not lenient:
            raise where.error(f"unknown key; {suggestion(key, map(snake_case, shape.fields))}{or_ignore}")
        self._warn(where.message("not a field that this collection knows; it is passed on unchecked"))
        return re.sub(r"_([a-z0-9])", lambda match: match[1].upper(), key)

    def _map_key(self, shape: Shape, key: str, where: Where) -> str:
        if shape.item.kind == "quantity":
            return where.call(resource_name, key)
        if shape.item.kind == "label":
            where.call(check_label_key, key)
        elif shape.item.kind == "annotation":
            prefix, slash, name = key.rpartition("/")
            where.call(check_label_key, prefix.lower() + slash + name)
        return key

    def _anything(self, value: Any, where: Where, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise where.error(f"the value {TOO_DEEP}")
        self.spend(len(value) + 1 if isinstance(value, str) else 1, where)
        if isinstance(value, dict):
            return {self._key(key, where): self._anything(item, where, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self._anything(item, where, depth + 1) for item in value]
        return (
            with_yaml_types(value) if isinstance(value, (str, int, float, type(None))) else where.call(as_text, value)
        )
