from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import POD_SPEC
from ansible_collections.podspec.core.plugins.module_utils._wording import suggestion


def test_a_near_choice_is_the_only_one_offered():
    assert suggestion("NodeSelecter", POD_SPEC.fields) == "did you mean nodeSelector?"


def test_a_few_choices_are_listed_whole():
    assert suggestion("x", ["fail", "warn", "skip"]) == "use one of fail, warn, skip"


def test_of_many_choices_only_the_nearest_are_listed():
    count, _, names = suggestion("dns", POD_SPEC.fields).partition(", the nearest are ")
    assert count == f"of the {len(POD_SPEC.fields)} choices"
    assert len(names.split(", ")) == 3
    assert {"dnsConfig", "dnsPolicy"} < set(names.split(", "))
