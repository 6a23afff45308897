"""The post-renderer and the rehearsal on the real Helm 3 and Helm 4, without Ansible."""

import json
import os
import stat
import subprocess
import sys

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._helm import programs as helm_programs
from ansible_collections.podspec.core.plugins.module_utils._helm.release import read_release
from ansible_collections.podspec.core.plugins.module_utils._helm.renderer import marks_in, render
from ansible_collections.podspec.core.plugins.module_utils._helm.settings import ReleaseSettings
from ansible_collections.podspec.core.plugins.module_utils._helm.workspace import Workspace
from tests.support import crds
from tests.support.charts import Shop, helm_path, pod_spec, revisions, run_helm, variables, write_chart, write_files
from tools.binaries import program
from tools.objects import workload

POOL = {"node_selector": "pool=shared"}
SELECTOR = {"pool": "shared"}


def text_of(kind, name, namespace=None, **options):
    return yaml.safe_dump(workload(kind, name, namespace, **options))


def rendered(text, defaults=None, components=None):
    return render(text, ReleaseSettings.read(defaults, components, pytest.fail), "shop", pytest.fail)


def test_documents_that_do_not_change_pass_byte_for_byte():
    before = "# Source: a\r\nkind: ConfigMap\r\ndata: {a: 1, a: 010, b: 'kind: Job', c: !odd é}\r\ntext: |\r\n  ---\r\n"
    before += "---\n# only a comment\n---\napiVersion: batch.volcano.sh/v1\nkind: Job\n"
    before += f"---\n{text_of('DaemonSet', 'placed', nodeSelector=SELECTOR)}---\n# Source: web.yaml\n"
    after = "---   \nkind: Service"
    result = render(
        before + text_of("Deployment", "web") + after, ReleaseSettings.read(POOL, None, print), "shop", print
    )
    assert result.text.startswith(f"{before}# podspec.core settings: ")
    assert result.text.endswith(f"\n{after}")
    assert [(row.ref.name, row.fields) for row in result.rows] == [("placed", []), ("web", ["nodeSelector"])]


def test_the_api_machinery_reads_a_rewritten_document_as_it_read_the_original(programs):
    text = """--- # a comment
apiVersion: v1
kind: Pod
metadata:
  name: odd
  labels: &labels {a: first, a: "y", "on": "1e3", b: !!str 12, c: 2020-01-02, d: "0o17", e: '', f: "null"}
  annotations: {<<: *labels, time: 1:30, sign: =, emoji: "\\U0001F600 é", lines: "a\\n---\\n  b\\n"}
spec:
  hostNetwork: y
  securityContext: {runAsUser: 1e+09, runAsGroup: 1.00068e+09, fsGroup: 1_000}
  volumes: [{name: a, secret: {defaultMode: 0644}}, {name: b, secret: {defaultMode: 0o400}, emptyDir: null}]
  containers:
    - name: app
      args:
        - --flag=a b
        - folded

          text
      resources: {limits: {cpu: 0.5, memory: 1e9}}
"""

    def as_go_reads(manifest):
        command = [program("kubectl"), "patch", "--local", "-f-", "--type=merge", "-p{}", "-ojson"]
        done = subprocess.run(command, input=manifest.encode(), capture_output=True, env={}, check=True)
        return json.loads(done.stdout)

    words = {"A": "y", "B": "1e3", "C": "0o17", "D": "{{ a }}: #b\n", "E": "Off", "F": "", "G": "~"}
    expected = as_go_reads(text)
    expected["spec"]["containers"][0]["env"] = [{"name": name, "value": value} for name, value in words.items()]
    assert as_go_reads(rendered(text, {"env": words}).text) == expected


def test_defaults_reach_every_workload_and_components_stack_on_theirs():
    listed = {"apiVersion": "v1", "kind": "List", "items": [workload("Job", "listed", None), {"kind": "Secret"}]}
    texts = [text_of("Deployment", "web", labels={"tier": "front"}), text_of("Deployment", "web", "other")]
    components = [
        {"label_selector": "tier=front", "settings": {"node_selector": "pool=front,disk=hdd"}},
        {"name": "web", "namespace": "shop", "settings": {"node_selector": "disk=ssd"}},
    ]
    result = rendered("---\n".join([*texts, json.dumps(listed)]), POOL, components)
    web, other, listed = yaml.safe_load_all(result.text)
    selectors = [each["spec"]["template"]["spec"]["nodeSelector"] for each in (web, other, listed["items"][0])]
    assert selectors == [{"pool": "front", "disk": "ssd"}, SELECTOR, SELECTOR]
    assert listed["items"][1] == {"kind": "Secret"}


@pytest.mark.parametrize(
    ("component", "moved"),
    [
        ({"all": True}, "a b"),
        ({"all": True, "kind": ["ds", "sts"]}, "b c"),
        ({"all": True, "exclude": [{"namespace": "blog"}]}, "a"),
        ({"all": True, "namespace_selector": "team=blog"}, "b"),
        ({"name": "nothing", "optional": True}, ""),
    ],
)
def test_what_a_component_selects(component, moved):
    text = "---\n".join([text_of("Deployment", "a"), text_of("StatefulSet", "b", "blog"), text_of("DaemonSet", "c")])
    settings = ReleaseSettings.read(None, [{**component, "settings": POOL}], pytest.fail)
    rows = render(text, settings._replace(namespaces={"blog": {"team": "blog"}}), "shop", pytest.fail).rows
    assert [row.ref.name for row in rows if row.action == "changed"] == moved.split()


def test_the_mark_follows_the_effect_and_not_the_spelling():
    layers = (POOL, "nodeSelector: {pool: shared}", {"node_selector": "pool=other"}, {})
    same, respelt, other, nothing = (marks_in(rendered(text_of("Job", "a"), layer).text) for layer in layers)
    assert same == respelt != other != nothing == []


def test_the_mark_tells_workloads_apart_but_not_by_a_name_that_changes():
    def marks(revision, chosen):
        text = "---\n".join(text_of("Job", f"{name}-{revision}") for name in "ab")
        component = {"kind": "Job", "name": f"{chosen}-{revision}", "settings": POOL}
        return marks_in(rendered(text, None, [component]).text)

    assert marks(1, "a") == marks(2, "a") != marks(2, "b")


@pytest.mark.parametrize(
    ("component", "message"),
    [
        ({"name": "wbe"}, r"helm_components\[0\]: no Deployment .* in the chart is named 'wbe'; did you mean web"),
        ({"name": "migrate"}, "set kind: Job"),
        ({"name": "hook", "kind": "Job"}, "only Helm 4 lets settings reach a hook"),
        ({"name": "web", "namespace": "other"}, "in the chart's namespace other"),
        ({"definition": text_of("Job", "a")}, "a definition cannot be used with a chart"),
        ({"all": True, "on_nodes": "pool=old"}, "would lose its settings as soon as it had moved"),
        ({"all": True, "namespace_selector": "team=a"}, "in the chart where namespace_selector holds"),
        ({"name": "web", "settings": {"labels": {"app": "b"}}}, "Deployment web: .* selector uses this label"),
    ],
)
def test_mistakes(component, message):
    with pytest.raises(PodspecError, match=message):
        rendered(f"{text_of('Deployment', 'web')}---\n{text_of('Job', 'migrate')}", None, [component])


@pytest.mark.parametrize(
    ("release", "message"),
    [
        ("shop", "expected a mapping"),
        ({"name": "a"}, "namespace is missing"),
        ({"release_name": "a", "namespace": "b"}, "chart_ref is missing"),
    ],
)
def test_an_incomplete_release(release, message):
    with pytest.raises(PodspecError, match=f"helm_release: {message}"):
        read_release(release, {})


@pytest.mark.parametrize(
    ("options", "resets"),
    [
        ({"reuse_values": True}, False),
        ({"reset_then_reuse_values": "yes"}, False),
        ({"reuse_values": True, "reset_values": True}, True),
        ({"reuse_values": False}, None),
    ],
)
def test_asking_to_reuse_values_is_enough(options, resets):
    assert read_release({"name": "a", "namespace": "b", "chart_ref": "c", **options}, {}).get("reset_values") is resets


def test_only_a_real_change_makes_a_revision(shop, kube, namespace):
    assert shop.deploy(POOL)["changed"]
    assert pod_spec(kube, namespace)["nodeSelector"] == SELECTOR
    assert not shop.deploy(POOL)["changed"]
    assert not shop.deploy(POOL, "--replace", verb=["install"])["changed"]
    assert revisions(kube, namespace) == 1

    assert shop.deploy(POOL, "--set=colour=blue", check_mode=True)["changed"]
    assert shop.deploy(POOL, force=True, check_mode=True)["changed"]
    removed = shop.deploy()
    assert "spec.nodeSelector.pool: shared\n" in removed["diff"][0]["before"]
    assert removed["table"][1].split() == ["Deployment", f"{namespace}/web", "changed", "annotations,", "nodeSelector"]
    assert "nodeSelector" not in pod_spec(kube, namespace)
    write_chart(shop.chart, {}, version="1.0.1")
    assert shop.deploy(check_mode=True)["changed"]
    assert revisions(kube, namespace) == 2


def test_a_mistake_comes_before_even_the_crds(shop, kube, namespace):
    names = {"plural": "things", "singular": "thing", "kind": "Thing"}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    group = f"{namespace}.example.com"
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"things.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    }
    thing = {"apiVersion": f"{group}/v1", "kind": "Thing", "metadata": {"name": "one"}}
    write_files(shop.chart, {"crds/things.yaml": json.dumps(crd), "templates/thing.yaml": yaml.safe_dump(thing)})

    message = shop.deploy({"container": "wbe", "env": {"A": "b"}})["msg"]
    assert "no container 'wbe'; the pod has web (did you mean web?). Nothing was written." in message
    assert shop.deploy(POOL, check_mode=True)["changed"]
    assert "additional properties 'typo' not allowed" in shop.deploy(POOL, "--set=typo=1", check_mode=True)["msg"]
    assert group not in [each["spec"]["group"] for each in kube.items(crd["apiVersion"], crd["kind"])]
    assert revisions(kube, namespace) == 0

    assert shop.deploy(POOL)["changed"]
    assert kube.get({**thing, "metadata": {"name": "one", "namespace": namespace}})
    kube.delete(crd)


def test_custom_resources_get_the_defaults_by_the_clusters_schemas(shop, operator_kinds, kube, namespace):
    rollout = crds.resource("Rollout", namespace, template={"spec": {"containers": [{"name": "a", "image": "a"}]}})
    kafka = crds.resource("Kafka", namespace, kafka={})
    write_files(shop.chart, {"templates/custom.yaml": yaml.safe_dump_all([rollout, kafka])})
    rows = {row["kind"]: row for row in shop.deploy(POOL)["workloads"]}
    assert (rows["Rollout"]["parts"], rows["Kafka"]["parts"]) == (["template"], ["kafka.template.pod"])
    assert kube.get(rollout)["spec"]["template"]["spec"]["nodeSelector"] == SELECTOR
    assert "nodeAffinity" in kube.get(kafka)["spec"]["kafka"]["template"]["pod"]["affinity"]
    assert not shop.deploy(POOL)["changed"]
    diffs = {each["before_header"]: each["before"] for each in shop.deploy()["diff"]}
    assert diffs[f"Rollout {namespace}/demo"] == "spec.template.spec.nodeSelector.pool: shared\n"


def test_a_custom_resource_with_no_schema_is_named_unless_the_chart_has_it():
    manifests, warnings = [crds.resource("Shop"), workload("Deployment", "web", "shop")], []
    settings = ReleaseSettings.read(POOL, None, pytest.fail)
    render(yaml.safe_dump_all(manifests), settings, "shop", warnings.append)
    assert ["Shop shop/demo" in each for each in warnings] == [True]
    result = render(yaml.safe_dump_all([crds.crd("Shop"), *manifests]), settings, "shop", pytest.fail)
    assert list(yaml.safe_load_all(result.text))[1]["spec"] == {"nodeSelector": SELECTOR}


def test_hooks(shop, kube, namespace):
    hook = workload("Job", "migrate", namespace)
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-delete"}
    write_files(shop.chart, {"templates/hook.yaml": yaml.safe_dump(hook)})
    notices = shop.deploy(POOL)["notices"]
    stored = yaml.safe_load(subprocess.check_output([helm_path(shop.major), "get", "hooks", "shop"]))
    if shop.major == 3:
        assert [f"does not reach Job {namespace}/migrate" in each for each in notices] == [True]
    else:
        assert (stored["spec"]["template"]["spec"]["nodeSelector"], notices) == (SELECTOR, [])
    assert not shop.deploy(POOL)["changed"]


def test_a_test_hook_is_not_reported_as_created(shop, namespace):
    hook = workload("Job", "smoke", None)
    hook["metadata"]["annotations"] = {"helm.sh/hook": "test"}
    write_files(shop.chart, {"templates/smoke.yaml": yaml.safe_dump(hook)})
    result = shop.deploy(POOL, check_mode=True)
    assert [line.split()[1] for line in result["table"][1:]] == [f"{namespace}/web"]


def test_no_upgrade_starts_once_the_playbook_is_gone(shop, kube, namespace):
    with subprocess.Popen(["true"]) as playbook:
        playbook.wait()
    assert shop.deploy(POOL, playbook_pid=playbook.pid)["failed"]
    assert revisions(kube, namespace) == 0


def test_a_refusal_by_the_api_server_quotes_no_env_value(shop, namespace):
    write_files(shop.chart, {"templates/job.yaml": text_of("Job", "once", namespace)})
    layer = {"env": {"PASSWORD": 'hunter2"<&>\\é', "PIN": "x7z"}}
    assert shop.deploy(layer)["changed"]
    write_chart(shop.chart, {"templates/job.yaml": text_of("Job", "once", namespace, hostname="new")}, "1.0.1")
    message = shop.deploy(layer)["msg"]
    assert "field is immutable" in message
    assert "hunter2" not in message
    assert "x7z" not in message


def test_values_that_an_upgrade_drops_are_named(shop):
    (shop.chart / "values.schema.json").unlink()
    assert shop.deploy(POOL, "--set=tag=v2,db.password=hunter2,db.user=a")["warnings"] == []
    (warning,) = shop.deploy(POOL, "--set=db.user=b", check_mode=True)["warnings"]
    assert "chart's defaults: db.password, tag. To keep them" in warning
    kept = shop.deploy(POOL, verb=["upgrade", "--reuse-values"])
    assert (kept["changed"], kept["warnings"]) == (False, [])


def test_the_values_of_a_release_that_someone_else_deployed_are_not_dropped(shop, kube, namespace):
    run_helm(shop.major, os.environ, "install", "shop", shop.chart, "--set=tag=v2")
    assert "values that this run does not give: tag. To keep them" in shop.deploy(POOL)["msg"]
    assert revisions(kube, namespace) == 1
    assert shop.deploy(POOL, may_drop_values=True)["changed"]


def test_the_users_renderer_and_plugins_keep_working(shop, kube, namespace):
    name = shop.add_renderer('#!/bin/sh\nsed "s/small/$1/"\n')
    theirs = f"{name} --post-renderer-args=huge"
    assert shop.deploy(POOL, post_renderer=theirs)["changed"]
    spec = pod_spec(kube, namespace)
    assert (spec["nodeSelector"], variables(spec["containers"][0])["SIZE"]) == (SELECTOR, "huge")
    assert "helm_release.post_renderer failed" in shop.deploy(POOL, post_renderer="missing")["msg"]

    # A plugin in helm-diff's place: what it prints counts as a change, and its silence hides none of ours.
    for answer, layer, changed in (("true", POOL, False), ("echo edited", POOL, True), ("true", {}, True)):
        shop.add_plugin("diff", {"command": "$HELM_PLUGIN_DIR/run"}, f"#!/bin/sh\n{answer}\n")
        assert shop.deploy(layer, post_renderer=theirs, ask_diff=True, check_mode=True)["changed"] == changed


@pytest.mark.parametrize("text", [b"kind: Job\n\t{", b"\xff", b"kind: Job\nspec: {}"])
def test_a_failed_renderer_gives_no_output_and_leaves_nothing(programs, tmp_path, text):
    workspace = Shop(3, tmp_path, "shop").workspace(ReleaseSettings.read(POOL, None, pytest.fail))
    assert {stat.S_IMODE(each.stat().st_mode) for each in (workspace.path, *workspace.path.glob("*.json"))} == {
        0o700,
        0o600,
    }
    done = subprocess.run([workspace.path / "render"], input=text, capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")
    assert workspace.close().rendered.error
    assert not workspace.path.exists()


@pytest.mark.parametrize(("helm", "message"), [("no-such-helm", "cannot run"), (sys.executable, "is not Helm 3")])
def test_no_helm(tmp_path, helm, message):
    with pytest.raises(PodspecError, match=f"{message}.* set helm_release.binary_path"):
        Workspace.create(str(tmp_path), helm, {}, helm_programs)
    assert list(tmp_path.iterdir()) == []


def test_a_temporary_directory_that_kubernetes_core_would_split(tmp_path):
    with pytest.raises(PodspecError, match="set ansible_remote_tmp"):
        Workspace.create(str(tmp_path / "Jo Doe"), "helm", {}, helm_programs)
