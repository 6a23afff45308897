"""Which places in a schema count as a pod's."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._schema.changes import path_text
from ansible_collections.podspec.core.plugins.module_utils._schema.openapi import read_schema
from ansible_collections.podspec.core.plugins.module_utils._sources.custom.finder import find_sites
from ansible_collections.podspec.core.plugins.module_utils._sources.custom.sites import Hints, layout_from
from tests.support.crds import (
    AFFINITY,
    FLAG,
    FREE,
    LABELS,
    NUMBER,
    PLACED,
    RESOURCES,
    TEMPLATE,
    TEXT,
    TOLERATIONS,
    block,
    list_of,
)


def layout(schema, **spec):
    return layout_from(find_sites(read_schema(block(spec=schema))), Hints(), {"spec": spec})


@pytest.mark.parametrize(
    "schema",
    [
        block(nodeSelector=LABELS, priorityClasses=list_of(TEXT)),  # A tenant.
        block(pools=list_of(block(nodeSelector=LABELS, size=TEXT))),
        block(nodeSelector=block(matchLabels=LABELS), peers=list_of(TEXT)),
        block(nodeSelector=TEXT, replicas=NUMBER),  # Calico's own language.
        block(nodeSelector=list_of(TEXT), replicas=NUMBER),
        block(tolerations=TOLERATIONS, nodeLabels=LABELS),
        block(affinity=TEXT, image=TEXT),
        block(retry=block(affinity=block(nodeAntiAffinity=FREE))),
        block(volume=block(nodeAffinity=block(required=FREE), replicas=NUMBER)),
        block(template=FREE),
        block(podTemplate=TEXT, resources=RESOURCES),
    ],
)
def test_a_name_alone_is_no_pod(schema):
    assert layout(schema).parts == []


@pytest.mark.parametrize(
    ("schema", "name", "is_set"),
    [
        (block(**PLACED), "spec", True),
        (block(nodeSelector=LABELS, resources=RESOURCES), "spec", True),
        (block(tolerations=TOLERATIONS, image=TEXT), "spec", True),
        (block(affinity=AFFINITY), "spec", True),
        (block(affinity=block(**PLACED, topologyKey=TEXT)), "spec", True),
        (block(template=TEMPLATE), "template", True),
        (block(podTemplate=FREE), "podTemplate", True),
        (block(podSpec=FREE), "podSpec", True),
        (block(scheduling=block(nodeSelector=LABELS)), "scheduling", True),
        (block(deployment=block(spec=block(template=TEMPLATE))), "deployment.spec.template", True),
        (block(backupNodeSelector=LABELS, backupTolerations=TOLERATIONS), "backup", True),
        (block(exporter=block(**PLACED)), "exporter", False),
        (block(template=block(spec=block("domain", domain=TEXT, **PLACED))), "template", False),
        (block(exporter=block(podTemplate=FREE)), "exporter.podTemplate", False),
        (block(pod=block(enabled=FLAG, **PLACED)), "pod", False),
        (block(placement=block("zone", zone=TEXT, **PLACED)), "placement", False),
        (block(deployment=block(podTemplate=FREE), daemonSet=block(size=TEXT)), "deployment.podTemplate", False),
        (block(sets=list_of(block(**PLACED))), "sets[*]", False),
    ],
)
def test_a_part_is_set_if_only_wrappers_are_missing(schema, name, is_set):
    assert [(part.name, part.is_set_by_default) for part in layout(schema).parts] == [(name, is_set)]


def test_a_field_must_have_the_shape_of_a_pods():
    schema = block(
        **PLACED,
        resources=RESOURCES,
        env=LABELS,
        priority=NUMBER,
        labels=LABELS,
        podLabels=LABELS,
        securityContext=block(privileged=FLAG, runAsUser=NUMBER),
        podSecurityContext=block(fsGroup=NUMBER),
        volumes=list_of(block(name=TEXT, disk=TEXT, cloudInit=TEXT)),
    )
    assert {field.name: path_text(field.slots[0].path) for field in layout(schema).fields} == {
        "nodeSelector": "spec.nodeSelector",
        "tolerations": "spec.tolerations",
        "resources": "spec.containers[(main)].resources",
        "podLabels": "metadata.labels",
        "securityContext": "spec.containers[(main)].securityContext",
        "podSecurityContext": "spec.securityContext",
    }


def test_where_anything_is_allowed_the_object_tells():
    template = {"spec": {"containers": [{"name": "app"}]}}
    assert [part.name for part in layout(FREE, template=template).parts] == ["template"]
    assert layout(FREE, template={"data": {"password": "x"}}).parts == []


def test_a_pod_spec_that_keeps_unknown_fields_takes_every_setting():
    schema = block(template=block(spec={**FREE, **block(containers=list_of(FREE))}))
    [site] = find_sites(read_schema(block(spec=schema)))
    assert {"nodeSelector", "tolerations", "containers"} <= {field.path[-1] for field in site.fields}
