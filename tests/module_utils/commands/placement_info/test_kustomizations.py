"""`src` with kustomizations, which are judged by what they render, and with charts, which are not judged."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.asking import asked, codes, saved
from tests.support.checkouts import write_files
from tests.support.placement import node, running, workload

BASE = {"base/web.yml": workload(), "base/kustomization.yaml": "resources: [web.yml]"}
IMPOSSIBLE = "- {op: add, path: /spec/template/spec/nodeSelector, value: {pool: nope}}"
CHART = {"shop/Chart.yaml": "name: shop", "shop/templates/web.yaml": "apiVersion: apps/v1\nkind: Deployment\n{{- a }}"}


@pytest.fixture
def gate(tmp_path, monkeypatch, kustomize):
    monkeypatch.chdir(tmp_path)
    snapshot = saved(tmp_path / "cluster.json", node("a", {"pool": "general"}), *running("old", "a"))

    def run(files, src="repo", **options):
        write_files(tmp_path / "repo", files)
        return asked(src=src, snapshot=snapshot, fail_on="strict", **options)

    return run


@pytest.mark.parametrize("src", ["repo/prod", "repo/prod/", "repo/prod/kustomization.yaml", "repo"])
def test_an_overlay_is_judged_by_what_it_renders(gate, src):
    patch = {"target": {"kind": "Deployment"}, "patch": IMPOSSIBLE}
    result = gate({**BASE, "prod/kustomization.yaml": {"resources": ["../base"], "patches": [patch]}}, src)
    assert [(row["file"], row["verdict"]) for row in result["workloads"]] == [
        ("repo/prod/kustomization.yaml", "unschedulable")
    ]
    assert result["failed"]


def test_beneath_a_root_only_what_nothing_includes_is_judged(gate):
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    result = gate(
        {
            **BASE,
            "base/old.yml": workload(name="old"),
            "prod/kustomization.yml": "{resources: [../base, ../shared/db.yml], namePrefix: prod-}",
            "test/Kustomization": "{resources: [../base], namePrefix: test-}",
            "shared/db.yml": workload(name="db"),
            "shared/tool.yml": workload(name="tool"),
            "spot/kustomization.yaml": component,
        }
    )
    assert codes(result) == {"tool": [], "prod-web": [], "prod-db": [], "test-web": []}
    assert {item["file"]: item["reason"] for item in result["skipped_items"]} == {
        "repo/spot/kustomization.yaml": "a Component that nothing includes",
        "repo/base/old.yml": "no kustomization names it",
    }


def test_a_chart_is_not_judged_and_can_be_accepted(gate):
    result = gate({**BASE, **CHART})
    assert (codes(result), result["failed"]) == ({"web": [], "shop": ["not_judged"]}, True)
    assert "add {code: not_judged, kind: Chart, name: shop} to" in result["msg"]
    assert not gate({}, accept=[{"code": "not_judged", "kind": "Chart", "name": "shop"}]).get("failed")
    assert codes(gate({}, "repo/shop")) == {"shop": ["not_judged"]}


def test_a_kustomization_that_inflates_a_chart_is_not_judged(gate):
    result = gate({"kustomization.yaml": {"helmCharts": [{"name": "shop"}]}})
    assert (codes(result), "needs Helm" in result["msg"]) == ({"repo": ["not_judged"]}, True)


@pytest.mark.parametrize(
    "fields",
    [
        {"secretGenerator": [{"name": "s", "literals": ["TOKEN=hunter2", "broken"]}]},
        {"secretGenerator": [{"name": "s", "literals": ["hunter2"]}]},
        {"patches": [{"patch": "data: {token: hunter2}"}]},
        {"resources": ["nameless.yml"]},
    ],
)
def test_a_failed_build_is_a_fault_that_quotes_no_secret(gate, fields):
    nameless = {"apiVersion": "v1", "kind": "Secret", "stringData": {"token": "hunter2"}}
    with pytest.raises(PodspecError, match=r"repo/kustomization\.yaml: kustomize cannot build it: \w") as raised:
        gate({"kustomization.yaml": fields, "nameless.yml": nameless})
    assert "hunter2" not in str(raised.value)


def test_without_a_program_to_render_the_gate_says_so(gate, kustomize):
    (kustomize / "kubectl").unlink()
    with pytest.raises(PodspecError, match="needs kustomize or kubectl, and neither is on the PATH"):
        gate(BASE)
