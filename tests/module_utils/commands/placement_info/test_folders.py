"""`src` on a snapshot: folders as people keep them, and the faults that a gate must not pass."""

import json
from html.parser import HTMLParser

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.asking import asked, by_name, codes, saved
from tests.support.placement import autoscaler, node, running, sized, thing, workload

WEB = yaml.safe_dump(workload(), sort_keys=False)


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Checks a folder of these files against two nodes of 3 CPUs."""
    monkeypatch.chdir(tmp_path)
    nodes = (node(name, {"pool": "general"}, cpu="3") for name in "ab")
    snapshot = saved(tmp_path / "cluster.json", *nodes, *running("old", "a"))

    def run(files, **options):
        for name, content in files.items():
            path = tmp_path / "app" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = yaml.safe_dump_all(content) if isinstance(content, list) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return asked(**{"src": "app", "snapshot": snapshot, "together": True, "fail_on": "strict", **options})

    return run


def test_a_folder_as_people_keep_it(gate):
    result = gate(
        {
            "README.md": "kind: Deployment",
            "values.yaml": "kind: Deployment\nreplicas: 3\n",
            "Chart.yaml": "apiVersion: v2\nname: x\n",
            "broken-config.json": "{ // a comment",
            "web.yml": f"---\n# nothing\n---\n{WEB}---\n{yaml.safe_dump(thing('Service', 'web'))}---\n",
            "z/copy.yml": WEB,
            "deep/er/list.JSON": json.dumps({"kind": "List", "items": [workload("CronJob", name="nightly")]}),
        }
    )
    assert {name: row["file"] for name, row in by_name(result).items()} == {
        "nightly": "app/deep/er/list.JSON",
        "web": "app/web.yml",
    }
    assert (len(result["workloads"]), len(result["skipped_items"]), result.get("failed")) == (2, 4, None)
    assert any(line.startswith("Skipped 4 items (no manifest)") for line in result["table"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_editors_file_reads_like_a_clean_one(gate, encoding):
    clean = gate({"web.yml": WEB})
    assert gate({"web.yml": f"# café\n{WEB}".replace("\n", "\r\n").encode(encoding)}) == clean


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("---\n# café\n".encode("cp1252"), "not valid UTF-8 at line 2"),
        ("---\n# café\n".encode("utf-8-sig") + b"\xe9\n", "not valid UTF-8 at line 3"),
        ("---\n# café".encode("utf-16")[:-1], "not valid UTF-16-LE at line 2"),
    ],
)
def test_a_file_that_cannot_be_decoded_is_named_with_the_fix(gate, content, problem):
    with pytest.raises(PodspecError, match=f"other.yml: it is {problem}; save it as UTF-8"):
        gate({"web.yml": WEB, "other.yml": content})


@pytest.mark.parametrize(
    ("after", "line", "said"),
    [
        (
            "    spec:\n",
            "      nodeSelecter: {a: b}",
            "spec.template.spec.nodeSelecter is not a field; did you mean nodeSelector?",
        ),
        ("  template:\n", "    nodeSelector: {a: b}", "did you mean spec.template.spec.nodeSelector?"),
        ("\nspec:\n", "  tolerations: []", "did you mean spec.template.spec.tolerations?"),
        ("\nspec:\n", "  replica: 3", "did you mean replicas?"),
        ("app:1\n", "        resources: {request: {cpu: 9}}", "did you mean requests?"),
        ("\nspec:\n", "  a: b: c", "not valid YAML"),
    ],
)
def test_a_fault_names_its_file_and_line(gate, after, line, said):
    text = f"---\n---\n{yaml.safe_dump(thing('Service', 'web'))}---\n{WEB.replace(after, after + line + chr(10), 1)}"
    with pytest.raises(PodspecError) as raised:
        gate({"sub/web.yml": text})
    for part in ("app/sub/web.yml", f"line {text.splitlines().index(line) + 1}", said):
        assert part in str(raised.value)


def test_a_workload_in_no_api_is_not_passed_over(gate):
    with pytest.raises(PodspecError, match=r"typo.yml, line 1: .* write apps/v1"):
        gate({"web.yml": WEB, "typo.yml": WEB.replace("apps/v1", "app/v1")})


def test_an_unknown_field_of_a_definition_is_a_finding(gate):
    result = gate({}, src=None, definition=workload(nodeSelecter={"a": "b"}), fail_on=None)
    assert (codes(result), result.get("failed")) == ({"web": ["unknown_field"]}, None)


@pytest.mark.parametrize(
    ("manifests", "code"),
    [
        ([workload(replicas=50, containers=sized("1"))], "too_few"),
        ([workload(name=name, replicas=2, containers=sized("2")) for name in "xyz"], "not_together"),
        (
            [workload(containers=sized("2")), thing("ResourceQuota", "q", "shop", spec={"hard": {"cpu": 1}})],
            "unschedulable",
        ),
        (
            [{**workload(nodeSelector={"pool": "nope"}), "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}],
            "unschedulable",
        ),
    ],
)
def test_what_would_not_run_fails_with_its_file(gate, manifests, code):
    files = {f"{at}.yml": [each] for at, each in enumerate(manifests)}
    result = gate(files)
    assert result["failed"]
    assert result["msg"].startswith("app/")
    assert f"[{code}]" in result["msg"]
    assert not gate(files, fail_on=["outage"]).get("failed")


def test_a_resource_is_judged_with_its_schema_and_listed_without(gate):
    group = "monitoring.coreos.com"
    resource = {**thing("Prometheus", "main", spec={"nodeSelector": {"pool": "nope"}}), "apiVersion": f"{group}/v1"}
    result = gate({"web.yml": WEB, "p.yml": [resource]})
    assert [(each["kind"], each["file"]) for each in result["skipped_items"]] == [("Prometheus", "app/p.yml")]
    assert "app/p.yml: Prometheus default/main: [not_judged]" in result["msg"]
    assert str([result["table"], result["warnings"]]).count("no schema") == 0

    text = {"type": "string"}
    toleration = {"type": "object", "properties": dict.fromkeys(("key", "operator", "value", "effect"), text)}
    fields = {
        "nodeSelector": {"type": "object", "additionalProperties": text},
        "tolerations": {"type": "array", "items": toleration},
    }
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    spec = {
        "group": group,
        "names": {"kind": "Prometheus"},
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}],
    }
    crd = {**thing("CustomResourceDefinition", "p", spec=spec), "apiVersion": "apiextensions.k8s.io/v1"}
    assert codes(gate({"crd.yml": [crd]})) == {"main": ["unschedulable"], "web": []}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "app holds no workload"),
        ({"src": "ap"}, "did you mean app?"),
        ({"src": None}, "nothing to judge"),
        ({"fail_on": "to_few"}, "did you mean too_few?"),
        ({"without_nodes": "pool=generl"}, "did you mean general"),
        ({"without_nodes": ["a", "bb"]}, "there is no node 'bb'"),
    ],
)
def test_bad_input_is_refused(gate, options, said):
    with pytest.raises(PodspecError) as raised:
        gate({"service.yml": [thing("Service", "web")]}, **options)
    assert said in str(raised.value)


def test_a_workload_without_a_name_is_refused_as_kubectl_would(gate):
    with pytest.raises(PodspecError, match=r"web\.yml, line 1: the Deployment has no metadata\.name"):
        gate({"web.yml": [{**workload(), "metadata": {"namespace": "shop"}}]})


def test_defaults_and_absent_nodes_count(gate):
    assert by_name(gate({"web.yml": WEB}, without_nodes="a"))["web"]["nodes"] == ["b"]
    assert codes(gate({}, defaults={"node_selector": "pool=gpu"})) == {"web": ["unschedulable"]}


def test_the_page_keeps_text_as_text_and_holds_no_env_value(gate, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    containers = sized("3", env=[{"name": "TOKEN", "value": "hunter2"}])
    odd = workload(name="odd", nodeSelector={"pool": markup})
    odd["metadata"]["name"] = markup
    assert gate({"<b>.yml": [workload(containers=containers), odd]}, report="page.html")["failed"]
    page, tags, texts = (tmp_path / "page.html").read_text(), set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(page)
    assert tags.isdisjoint(["img", "b", "script", "link", "src", "href"])
    assert {f"Deployment shop/{markup}", "app/<b>.yml", "0% → 50%"} <= set(texts)
    assert "hunter2" not in page
    assert texts.index("Findings") < texts.index("Pools") < texts.index("Workloads")


@pytest.mark.parametrize("has_crd", [False, True])
def test_a_helm_release_is_not_judged_and_can_be_accepted(gate, has_crd):
    group = "helm.toolkit.fluxcd.io"
    release = {**thing("HelmRelease", "redis", "shop", spec={"interval": "5m"}), "apiVersion": f"{group}/v2"}
    schema = {
        "type": "object",
        "properties": {"spec": {"type": "object", "properties": {"interval": {"type": "string"}}}},
    }
    spec = {
        "group": group,
        "names": {"kind": "HelmRelease"},
        "versions": [{"name": "v2", "schema": {"openAPIV3Schema": schema}}],
    }
    crd = {**thing("CustomResourceDefinition", "h", spec=spec), "apiVersion": "apiextensions.k8s.io/v1"}
    result = gate({"web.yml": WEB, "flux/redis.yml": [release, *[crd] * has_crd]})
    assert codes(result) == {"web": [], "redis": ["not_judged"]}
    assert "its pods come from a chart" in result["msg"]
    accepted = gate({}, src=["app/web.yml", "app/flux"], accept={"code": "not_judged", "kind": "HelmRelease"})
    assert "failed" not in accepted


def test_a_deployers_sources_need_no_schema_and_draw_no_warning(gate):
    source = {**thing("OCIRepository", "charts", "shop", spec={}), "apiVersion": "source.toolkit.fluxcd.io/v1"}
    release = {**thing("HelmRelease", "redis", "shop", spec={}), "apiVersion": "helm.toolkit.fluxcd.io/v2"}
    result = gate({"redis.yml": [source, release]})
    assert codes(result) == {"redis": ["not_judged"]}
    assert not [warning for warning in result["warnings"] if "no workload" in warning]


def test_many_unjudged_resources_of_a_kind_get_one_entry_that_passes_them(gate):
    releases = [
        {**thing("HelmRelease", name, "shop", spec={}), "apiVersion": "helm.toolkit.fluxcd.io/v2"} for name in "abc"
    ]
    result = gate({"web.yml": WEB, "releases.yml": releases})
    assert "add {code: not_judged, kind: HelmRelease} to" in result["msg"]
    assert "failed" not in gate({}, accept={"code": "not_judged", "kind": "HelmRelease"})


def test_workloads_that_are_defined_twice_share_one_warning(gate):
    result = gate({f"{count}.yml": [workload(name=name, replicas=count) for name in "ab"] for count in (1, 2)})
    [warning] = [warning for warning in result["warnings"] if "defined differently" in warning]
    assert ("shop/a is" in warning, "with Deployment shop/b" in warning, len(result["workloads"])) == (True, True, 4)


def test_an_old_misspelt_field_can_be_accepted_for_one_workload(gate):
    files = {"web.yml": WEB, "old.yml": [workload(name="old", nodeSelecter={"a": "b"})]}
    with pytest.raises(PodspecError, match=r"\{code: unknown_field, kind: Deployment, namespace: shop, name: old\}"):
        gate(files)
    with pytest.raises(PodspecError, match="nodeSelecter is not a field"):
        gate(files, accept={"code": "unknown_field", "name": "web"})
    result = gate(files, accept=[{"code": "unknown_field", "name": name} for name in ("old", "web")])
    assert (codes(result), result.get("failed")) == ({"old": ["unknown_field"], "web": []}, None)
    assert any("accept[1] accepts nothing" in warning for warning in result["warnings"])


@pytest.mark.parametrize("option", ["src", "snapshot"])
def test_standard_input_is_refused_with_the_way_around(gate, option):
    with pytest.raises(PodspecError, match=rf"{option}: Ansible does not pass its standard input .* save the input"):
        gate({"web.yml": WEB}, **{option: "/dev/stdin"})


def test_a_rollout_is_judged_for_its_autoscalers_minimum(gate):
    rollout = {**workload(replicas=1), "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    scaler = autoscaler(3, 5)
    scaler["spec"]["scaleTargetRef"] = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "web"}
    [row] = gate({"web.yml": [rollout, scaler]})["workloads"]
    assert row["replicas"] == 3
