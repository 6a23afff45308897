import copy
import json
from contextlib import suppress

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import LAYER
from ansible_collections.podspec.core.plugins.module_utils._record.replay import redo, undo
from ansible_collections.podspec.core.plugins.module_utils._schema.changes import changes_between
from ansible_collections.podspec.core.plugins.module_utils._schema.labels import parse_selector
from ansible_collections.podspec.core.plugins.module_utils._schema.quantity import canonical_quantity, parse_quantity
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import POD_SPEC
from tests.support.layers import LAYERS, POD_SPECS, merge, pod


@given(POD_SPECS, LAYERS)
def test_inputs_are_unchanged_and_twice_equals_once(spec, layer):
    originals = copy.deepcopy((spec, layer))
    once = merge(spec, layer)
    assert (spec, layer) == originals
    assert merge(once, layer) == merge(spec, layer, layer) == once


@given(POD_SPECS, LAYERS)
def test_text_equals_structure(spec, layer):
    values_as_text = {key: yaml.safe_dump(value, sort_keys=False) for key, value in layer.items()}
    for text in (json.dumps(layer), yaml.safe_dump(layer, sort_keys=False), values_as_text):
        assert merge(spec, text) == merge(spec, layer)


@given(POD_SPECS, LAYERS, LAYERS)
def test_recorded_changes_play_both_ways(spec, first, second):
    merged = merge(spec, first, second)
    changes = list(changes_between(POD_SPEC, spec, merged))
    assert redo(POD_SPEC, spec, changes) == merged
    assert undo(POD_SPEC, merged, changes) == spec


def near(*pieces):
    return st.text(max_size=8) | st.lists(st.sampled_from(pieces), max_size=8).map("".join)


@settings(max_examples=1000)
@given(near(*"0123456789.+-eEimkKMGB ,_\n", "Ki", "999", "٣") | st.floats() | st.integers())
def test_fuzzed_quantities(quantity):
    with suppress(PodspecError):
        canonical = canonical_quantity(quantity)
        assert canonical_quantity(canonical) == canonical
        assert 0 <= parse_quantity(canonical) - parse_quantity(quantity) < 0.001


@settings(max_examples=1000)
@given(near(*"ab=:,!()[]{}&*#|>'\"-/._ \n\t\0", " in ", "notin", "NoSchedule", "\ud800", "<<", "- ", ": "))
def test_fuzzed_short_forms_and_selectors(text):
    with suppress(PodspecError):
        assert all(expression["key"] in text for expression in parse_selector(text)["matchExpressions"])
    for key in ("node_selector", "tolerations", "env"):
        with suppress(PodspecError):
            assert merge(pod(), {key: text})["containers"][0]["name"] == "app"


def misfits(shape, depth=0):
    """Return a strategy for values that have the shape's keys and any type at all."""
    junk = st.sampled_from(
        [None, "", "x", "*", "app", 0, 1.5, True, [], {}, [None], [[]], {"$patch": "delete"}, {1: 2}]
    )
    if depth > 5 or shape.kind not in ("struct", "list", "map"):
        return junk | st.sampled_from(shape.choices or ["replace"])
    if shape.kind == "list":
        return junk | st.lists(st.deferred(lambda: misfits(shape.item, depth + 1)), max_size=2)
    keys = st.sampled_from([*(shape.fields or ["cpu"]), *shape.required * 8, "$patch"])
    pairs = keys.flatmap(lambda key: st.tuples(st.just(key), misfits(shape.child(key), depth + 1)))
    return junk | st.lists(pairs, min_size=1, max_size=3).map(dict)


@settings(max_examples=1000)
@given(misfits(LAYER))
def test_fuzzed_layers(layer):
    with suppress(PodspecError):
        assert "$patch" not in str(merge({"spec": pod()}, layer))
