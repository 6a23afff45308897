"""Inline schemas, as a CRD has them. The built-in ones are checked through the generated table."""

from ansible_collections.podspec.core.plugins.module_utils._schema.openapi import read_schema


def test_an_inline_schema_keeps_its_keys_defaults_and_open_ends():
    port = {"port": {"x-kubernetes-int-or-string": True}, "protocol": {"type": "string", "default": "TCP"}}
    ports = {"type": "array", "items": {"properties": port}, "x-kubernetes-list-map-keys": ["port", "protocol"]}
    free = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    shape = read_schema(
        {"required": ["ports"], "properties": {"ports": ports, "free": free, "shut": {"type": "object"}}}
    )
    assert shape.required == ("ports",)
    assert shape.fields["ports"].keys == {"port": None, "protocol": "TCP"}
    assert shape.fields["ports"].item.fields["port"].kind == "int-or-string"
    assert (
        shape.keeps_unknown_fields,
        shape.fields["free"].keeps_unknown_fields,
        shape.fields["shut"].keeps_unknown_fields,
    ) == (False, True, False)


def test_a_type_may_contain_itself():
    shape = read_schema({"$ref": "#/a.Tree"}, {"a.Tree": {"properties": {"left": {"allOf": [{"$ref": "#/a.Tree"}]}}}})
    assert (shape.name, shape.fields["left"]) == ("Tree", shape)
