"""Builds the JSON Schema for editors, from the tables that the code reads and from the documented options.

Nearly any value may be given as YAML text or as a Jinja template, which an editor cannot look into. So the schema
lets such text pass, and checks the keys, choices and types of what is written out.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connection_argument_spec
from ansible_collections.podspec.core.plugins.module_utils._findings.finding import Code
from ansible_collections.podspec.core.plugins.module_utils._layers.amount_rules import AMOUNT_RULE
from ansible_collections.podspec.core.plugins.module_utils._layers.env_mapping import SOURCES
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import LAYER
from ansible_collections.podspec.core.plugins.module_utils._layers.reader import snake_case
from ansible_collections.podspec.core.plugins.module_utils._layers.strategy import STRATEGY
from ansible_collections.podspec.core.plugins.module_utils._schema.quantity import QUANTITY
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import ALIASES, AMOUNT, PATCH, Shape, shape_of
from ansible_collections.podspec.core.plugins.module_utils._selection.components import (
    CHOOSING_KEYS,
    COMPONENT_KEYS,
    EXCLUSION_KEYS,
)
from ansible_collections.podspec.core.plugins.module_utils._selection.selector import SELECTOR_KEYS
from ansible_collections.podspec.core.plugins.module_utils._sources.operators import awx
from tools import plugin_docs
from tools.binaries import ROOT
from tools.plugin_docs import Options

Schema = dict[str, Any]

_BLANK_OR_TEMPLATE = r"^\s*$|\{[{%]"
_SCALARS: dict[str, Schema] = {
    "text": {"type": ["string", "integer", "boolean", "null"]},
    "integer": {"type": ["integer", "string", "null"], "pattern": rf"^\s*[-+]?(0o)?[0-9]+\s*$|{_BLANK_OR_TEMPLATE}"},
    "number": {"type": ["number", "string", "null"]},
    "boolean": {
        "type": ["boolean", "string", "null"],
        "pattern": rf"^([Tt]rue|[Ff]alse|[Yy]es|[Nn]o|[Oo]n|[Oo]ff)$|{_BLANK_OR_TEMPLATE}",
    },
    "quantity": {"type": ["number", "string", "null"], "pattern": rf"^{QUANTITY.pattern}$|{_BLANK_OR_TEMPLATE}"},
}
_SCALAR_OF_KIND = {"file-mode": "integer", "int": "integer", "bool": "boolean"}
_MAPPING = ["object", "string", "null"]
_MAPPING_OR_LIST = ["object", "array", "string", "null"]
_DIRECTIVE = {PATCH: {"enum": ["replace", "delete"]}}
_RESOURCE_NAME = r"^(cpu|memory|storage|ephemeral([-_]s|S)torage|hugepages.*|\$patch)$|/"

# These are the definitions for options of the type `raw`, by an option's full name or by its name without the prefix.
_DEFINITION_OF_OPTION = {
    "awx_components": "awx_components",
    "defaults": "layer",
    "settings": "layer",
    "components": "components",
    "accept": "accept",
    "node_pools": "node_pools",
}
# Under these keywords, a playbook holds more tasks or variables.
_NESTING_KEYWORDS = ("pre_tasks", "tasks", "post_tasks", "handlers", "roles", "block", "rescue", "always", "vars")


def render_schema() -> str:
    """Return the schema's text, with a line for each property and definition so that a change shows in a diff."""
    schema = _file_schema()
    entries = []
    for key, value in schema.items():
        text = json.dumps(value)
        if key in ("patternProperties", "properties", "definitions"):
            lines = (f"    {json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(value.items()))
            text = "{\n" + ",\n".join(lines) + "\n  }"
        entries.append(f"  {json.dumps(key)}: {text}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _file_schema() -> Schema:
    """Return the schema of a file of variables, a file of tasks or a playbook."""
    variables = dict(_variables_by_prefix())
    properties: Schema = {keyword: {"$ref": "#"} for keyword in _NESTING_KEYWORDS}
    for prefix, options in variables.items():
        properties.update(_option_schemas(options, prefix))
        properties[f"{prefix}hosts"] = {"description": "The hosts on which the shipped playbook runs."}
    # Ansible's own keyword starts with the prefix of the `check` playbook.
    properties["check_mode"] = {}
    properties.update({f"podspec.core.{name}": _module_schema(name) for name in plugin_docs.module_names()})
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by `make docs`: do not edit.",
        "title": "Variables and tasks of podspec.core",
        "items": {"$ref": "#"},
        "patternProperties": {_unknown_variable(prefix, properties): False for prefix in sorted(variables)},
        "properties": properties,
        "definitions": {**_SCALARS, **_layer_definitions(), **_component_definitions()},
    }


def _unknown_variable(prefix: str, names: Iterable[str]) -> str:
    """Return a pattern for the names that start with the prefix and are not among these names."""
    known = sorted(name.removeprefix(prefix) for name in names if name.startswith(prefix))
    return f"^{prefix}(?!({'|'.join(known)})$)"


def _variables_by_prefix() -> Iterator[tuple[str, Options]]:
    """Yield the variables of each role, and of each playbook that passes its variables to a module."""
    for role in plugin_docs.role_names():
        yield f"{role}_", plugin_docs.role_options(role)
    for path in sorted(ROOT.glob("playbooks/*.yml")):
        for task in yaml.safe_load(path.read_text())[0].get("tasks", ()):
            for module in plugin_docs.module_names():
                if prefix := (task.get(f"podspec.core.{module}") or {}).get("_variable_prefix"):
                    yield prefix, {prefix + name: option for name, option in plugin_docs.module_options(module).items()}


def _module_schema(name: str) -> Schema:
    properties = _option_schemas(plugin_docs.module_options(name))
    fragments = plugin_docs.module_fragments(name)
    if "kubernetes.core.k8s_auth_options" in fragments:
        for key, option in connection_argument_spec().items():
            properties.update({spelling: {} for spelling in (key, *option.get("aliases", ()))})
    # A module that writes a file also takes Ansible's options for that, such as `mode`.
    return {**_closed(properties), "additionalProperties": "ansible.builtin.files" in fragments}


def _option_schemas(options: Options, prefix: str = "") -> Schema:
    schemas = {}
    for name, option in options.items():
        definition = _DEFINITION_OF_OPTION.get(name) or _DEFINITION_OF_OPTION.get(name.removeprefix(prefix))
        schemas[name] = _described(_reference(definition) if definition else _typed(option), option)
    return schemas


def _typed(option: dict[str, Any]) -> Schema:
    """Return the schema that a documented type stands for."""
    if "choices" in option:
        return _one_of(option["choices"])
    if option["type"] in ("int", "bool", "str", "path"):
        return _reference(_SCALAR_OF_KIND.get(option["type"], "text"))
    return {}


def _component_definitions() -> Schema:
    documented = plugin_docs.fragment_options("components")["components"]["suboptions"]
    keys = _option_schemas(documented)
    keys["exclude"] = _described(_one_or_list("exclusion"), documented["exclude"])
    keys["parts"] = _described({"type": _MAPPING, "additionalProperties": _reference("layer")}, documented["parts"])
    keys["strategy"] = _described(_reference(STRATEGY.name), documented["strategy"])
    pool = plugin_docs.fragment_options("preflight")["node_pools"]["suboptions"]
    code = _one_of([code.value for code in Code])
    acceptance = {**_closed({"code": code, **{key: keys[key] for key in SELECTOR_KEYS}}), "required": ["code"]}
    return {
        "components": {"type": ["array", "string", "null"], "items": _reference("component")},
        "component": {
            **_closed({key: keys[key] for key in COMPONENT_KEYS}),
            "anyOf": [{"required": [key]} for key in CHOOSING_KEYS],
        },
        "exclusion": _closed({key: keys[key] for key in EXCLUSION_KEYS}),
        "awx_components": _closed(dict.fromkeys(awx.COMPONENTS, _reference("layer"))),
        "accept": {"if": {"type": "string"}, "else": _one_or_list("acceptance")},
        "acceptance": {"if": {"type": "string"}, "then": code, "else": acceptance},
        "node_pools": _one_or_list("node_pool"),
        "node_pool": {
            **_closed(_option_schemas(pool)),
            "required": [key for key, option in pool.items() if option.get("required")],
        },
    }


def _layer_definitions() -> Schema:
    definitions: Schema = {}
    for shape in (LAYER, STRATEGY, AMOUNT_RULE):
        _shape_schema(shape, definitions)
    properties = definitions[LAYER.name]["properties"]
    del properties[PATCH]
    for key, option in plugin_docs.fragment_options("layer")["defaults"]["suboptions"].items():
        properties[key] = _described(properties[key], option)
    definitions["Autopilot"]["type"] = ["boolean", *_MAPPING]
    # A toleration's text is either YAML or a taint that ends in its effect.
    effects = "|".join(_spellings_of_choices(shape_of("Toleration").fields["effect"].choices))
    definitions["Toleration"]["pattern"] = rf"[\[{{\n]|: |:({effects})\s*$|{_BLANK_OR_TEMPLATE}"
    layer = {"if": {"type": "array"}, "then": {"items": _reference("layer")}, "else": _reference(LAYER.name)}
    return {**definitions, "layer": layer, "env_value": _env_value()}


def _env_value() -> Schema:
    """Return the schema of a value in a mapping of environment variables."""
    properties = {"value": {}, "value_from": _reference("EnvVarSource"), "valueFrom": _reference("EnvVarSource")}
    for source in SOURCES.values():
        names = [*source.options, *source.options.values()]
        options = _closed({spelling: {} for name in names for spelling in _spellings(name)})
        properties.update(dict.fromkeys(_spellings(source.name), options))
    return {**_closed(properties), "type": ["number", "boolean", *_MAPPING], "maxProperties": 1}


def _shape_schema(shape: Shape, definitions: Schema) -> Schema:
    """Return the schema of a shape in a layer, and add the named types that it refers to to `definitions`."""
    if shape.kind == "struct":
        return _struct_schema(shape, definitions)
    if shape.kind == "list":
        return _list_schema(shape, definitions)
    if shape.kind == "map":
        schema = {"type": _MAPPING, "properties": _DIRECTIVE}
        schema["additionalProperties"] = _shape_schema(shape.item, definitions)
        return {**schema, "propertyNames": {"pattern": _RESOURCE_NAME}} if shape.item.kind == "quantity" else schema
    if shape.name == AMOUNT:
        return {"if": {"type": "object"}, "then": _reference(AMOUNT_RULE.name), "else": _reference("quantity")}
    if shape.choices:
        return _one_of(shape.choices, _spellings_of_choices(shape.choices))
    if shape.kind in ("any", "env-value"):
        return {}
    kind = _SCALAR_OF_KIND.get(shape.kind, shape.kind)
    return _reference(kind if kind in _SCALARS else "text")


def _struct_schema(shape: Shape, definitions: Schema) -> Schema:
    if shape.name in definitions:
        return _reference(shape.name)
    properties: Schema = dict(_DIRECTIVE)
    for name, field in shape.fields.items():
        spellings = [snake_case(name), name, *([ALIASES[name]] if name in ALIASES else [])]
        properties.update(dict.fromkeys(spellings, _shape_schema(field, definitions)))
    if not shape.name:
        return _closed(properties)
    definitions[shape.name] = _closed(properties)
    return _reference(shape.name)


def _list_schema(shape: Shape, definitions: Schema) -> Schema:
    entry = _shape_schema(shape.item, definitions)
    if shape.item.name == "Toleration":
        return _one_or_list(shape.item.name)
    if shape.item.name == "Container":
        return {"type": _MAPPING_OR_LIST, "items": entry, "additionalProperties": entry}
    if shape.item.name == "EnvVar":
        return {"type": _MAPPING_OR_LIST, "items": entry, "additionalProperties": _reference("env_value")}
    if shape.item.kind != "struct":
        entry = {"if": {"type": "object"}, "then": _closed(_DIRECTIVE), "else": entry}
    return {"type": ["array", "string", "null"], "items": entry}


def _spellings(name: str) -> list[str]:
    """Return a name such as `config-map` as it is, in snake_case and in camelCase."""
    return [name, name.replace("-", "_"), re.sub(r"-(.)", lambda match: match[1].upper(), name)]


def _spellings_of_choices(choices: Iterable[str]) -> list[str]:
    return sorted({spelling for choice in choices for spelling in (choice, choice.lower(), snake_case(choice))})


def _one_of(choices: Iterable[str], other_spellings: Iterable[str] = ()) -> Schema:
    """An editor offers the choices, and also lets the other spellings pass."""
    choices = list(choices)
    patterns = [f"^{spelling}$" for spelling in other_spellings if spelling not in choices]
    return {
        "anyOf": [{"enum": choices}, {"type": ["string", "null"], "pattern": "|".join([*patterns, _BLANK_OR_TEMPLATE])}]
    }


def _one_or_list(definition: str) -> Schema:
    return {"if": {"type": "array"}, "then": {"items": _reference(definition)}, "else": _reference(definition)}


def _closed(properties: Schema) -> Schema:
    """Return the schema of a mapping that has no keys but these."""
    return {"type": _MAPPING, "properties": properties, "additionalProperties": False}


def _reference(definition: str) -> Schema:
    return {"$ref": f"#/definitions/{definition}"}


def _described(schema: Schema, option: dict[str, Any]) -> Schema:
    # In draft 7, the keys beside a `$ref` are ignored.
    wrapped = {"allOf": [schema]} if "$ref" in schema else schema
    return {"description": plugin_docs.as_markdown(plugin_docs.description(option)), **wrapped}
