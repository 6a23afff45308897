"""What travels between the controller and the task's host comes back the same."""

import datetime

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._objects.reference import ObjectRef
from ansible_collections.podspec.core.plugins.module_utils._report.rows import Action
from ansible_collections.podspec.core.plugins.module_utils._transport import pack, unpack

WEB = ObjectRef("apps", "Deployment", "shop", "web")


@pytest.mark.parametrize(
    "value",
    [
        {WEB: {"": [Action.CHANGED]}},
        {Action.CHANGED: 1},
        {1: "a", False: "b", None: "c", "1": "d"},
        ({"a"}, frozenset({WEB}), (), [], {}),
        ["builtins:dict", ["builtins:tuple", "a", "b"]],
    ],
)
def test_a_value_keeps_its_types(value):
    assert repr(unpack(pack(value))) == repr(value)


def test_a_timestamp_becomes_text_and_bytes_are_refused():
    assert unpack(pack([datetime.datetime(2020, 1, 2, 3, 4, 5)])) == ["2020-01-02T03:04:05"]
    with pytest.raises(PodspecError, match="give text in its place"):
        pack({"key": b"bytes"})
