"""A kustomization gets one generated file. The real kustomize says what that file does."""

import os

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.asking import saved
from tests.support.checkouts import built, files_in, pod_of, write_files, written
from tests.support.placement import POOL_TAINT, REQUIRED, node, running, sized, thing, workload

MOVE = {"node_selector": {"pool": "dedicated"}, "tolerations": "pool=dedicated:NoSchedule"}
TOLERATION = {**POOL_TAINT, "operator": "Equal"}
OWN = {"key": "own", "operator": "Exists"}
OVERLAY = "# Production\nresources:\n  - ../base\nnamePrefix: prod-\n"
SIDECAR = {"name": "proxy", "image": "proxy:1"}
HALVE = {"resources": {"requests": {"cpu": {"scale": 0.5}}}}


def env(*names):
    return [{"name": name, "value": name.lower()} for name in names]


def zone(name):
    terms = [{"matchExpressions": [{"key": "zone", "operator": "In", "values": [name]}]}]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}


class Repo:
    def __init__(self, root):
        self.root, self.prod = root, root / "prod"
        write_files(root, {"base/kustomization.yaml": "resources: [all.yml]", "prod/kustomization.yaml": OVERLAY})
        self.base(workload(), workload(name="api"))

    def base(self, *manifests):
        write_files(self.root, {"base/all.yml": list(manifests)})

    def write(self, defaults=None, **options):
        return written(self.prod, defaults=defaults, **options)

    def pod(self, name="prod-web"):
        return pod_of(built(self.prod)[name])


@pytest.fixture
def repo(tmp_path, kustomize):
    return Repo(tmp_path / "repo")


def test_settings_are_written_once_and_taken_out_without_a_trace(repo):
    before, expected = files_in(repo.root), built(repo.prod)
    assert repo.write(MOVE, check_mode=True).result["changed"]
    assert files_in(repo.root) == before

    done = repo.write(MOVE)
    assert done.actions == {"prod-api": "changed", "prod-web": "changed"}
    assert done.result["files"] == [f"{repo.prod}/podspec-default.yaml", f"{repo.prod}/kustomization.yaml"]
    for manifest in expected.values():
        pod_of(manifest).update(nodeSelector={"pool": "dedicated"}, tolerations=[TOLERATION])
    assert built(repo.prod) == expected
    assert (repo.prod / "kustomization.yaml").read_text() == f"{OVERLAY}transformers:\n  - podspec-default.yaml\n"
    again = repo.write(MOVE)
    assert (again.result["changed"], set(again.actions.values())) == (False, {"unchanged"})

    assert set(repo.write(state="absent").actions.values()) == {"restored"}
    assert files_in(repo.root) == before
    assert not repo.write(state="absent").result["changed"]


@pytest.mark.parametrize(
    "text",
    [
        "resources:\n- ../base",
        "\ufeffresources:\r\n- ../base\r\n# the end\r\n",
        "transformers: []  # none yet\nresources: [../base]\n",
        "transformers:\n# - old.yaml\nresources: [../base]\n",
        "resources: [../base]\ntransformers: ~",
        "transformers: [label.yaml]\nresources: [../base]\n...\n",
        "transformers:\n    - label.yaml # ours\n\nresources: [../base]\n",
        '{\n  "resources": ["../base"]\n}\n',
    ],
)
def test_any_kustomization_comes_back_byte_for_byte(repo, text):
    label = "apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: a}\nlabels: {a: b}\n"
    write_files(repo.prod, {"kustomization.yaml": text, "label.yaml": label})
    before = files_in(repo.root)
    repo.write(MOVE, owner="first")
    repo.write({"labels": {"team": "shop"}}, owner="../Second one")
    assert (repo.pod("web")["tolerations"], len(files_in(repo.prod))) == ([TOLERATION], 4)
    repo.write(state="absent", owner="first")
    repo.write(state="absent", owner="*")
    assert files_in(repo.root) == before


@pytest.mark.parametrize(
    ("settings", "old", "new", "expected"),
    [
        (MOVE, {}, {"tolerations": [OWN]}, {"tolerations": [OWN, TOLERATION]}),
        (MOVE, {"tolerations": [OWN]}, {}, {"tolerations": [TOLERATION]}),
        (MOVE, {}, {"nodeSelector": {"disk": "ssd"}}, {"nodeSelector": {"disk": "ssd", "pool": "dedicated"}}),
        (
            {"env": {"B": "b"}},
            {},
            {"containers": sized("1", env=env("A"))},
            {"containers": sized("1", env=env("A", "B"))},
        ),
        (MOVE, {}, {"tolerations": None}, None),
        (MOVE, {}, {"name": "renamed"}, None),
        ({"container": "app", "env": {"B": "b"}}, {}, {"containers": [SIDECAR, *sized("1")]}, None),
        ({"affinity": zone("a")}, {}, {"affinity": zone("b")}, None),
        (HALVE, {"containers": sized("2")}, {"containers": sized("4")}, None),
        ({"containers": {"*": {"env": {"B": "b"}}}}, {}, {"containers": [*sized("1"), SIDECAR]}, None),
        ({"unpin": "pool"}, {"nodeSelector": {"pool": "a"}}, {"nodeSelector": {"pool": "a", "disk": "ssd"}}, None),
        ({"tolerations": [{"$patch": "replace"}, TOLERATION]}, {}, {"tolerations": [OWN]}, None),
    ],
)
def test_after_a_change_of_the_base_it_is_right_or_fails_and_is_stale(repo, settings, old, new, expected):
    repo.base(workload(**old))
    repo.write(settings)
    repo.base(workload(**new))
    if expected:
        assert {key: repo.pod()[key] for key in expected} == expected
        return
    assert built(repo.prod) is None
    stale = repo.write(settings, check_mode=True)
    assert (stale.result["changed"], "stale" in stale.warnings[0]) == (True, True)


def test_a_new_workload_makes_the_file_stale(repo):
    repo.write(MOVE)
    repo.base(workload(), workload(name="api"), workload(name="new"))
    assert repo.write(MOVE, check_mode=True).actions["prod-new"] == "changed"


def test_the_order_of_variables_and_init_containers_stays(repo):
    init = [{"name": name, "image": "init:1"} for name in ("first", "second")]
    repo.base(workload(containers=sized("1", env=env("A", "B", "A")), initContainers=init))
    repo.write({"env": {"B": {"secret": {"name": "s", "key": "k"}}}, "containers": {"second": {"image": "init:2"}}})
    pod = repo.pod()
    assert [container["image"] for container in pod["initContainers"]] == ["init:1", "init:2"]
    from_secret = {"name": "B", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}
    assert pod["containers"][0]["env"] == [*env("A"), from_secret, *env("A")]


def test_text_stays_text(repo):
    texts = ["y", "1e3", "010", "2026-01-01", "null", "a: b # c", "{{ x }}", "é😀", "a\nb", " a\n", "${HOME}", ""]
    annotations = {f"example.com/{number}": text for number, text in enumerate(texts)}
    repo.write({"annotations": annotations, "labels": {"on": "no", "1.10": "1.10"}})
    metadata = built(repo.prod)["prod-web"]["spec"]["template"]["metadata"]
    assert metadata == {"annotations": annotations, "labels": {"app": "web", "on": "no", "1.10": "1.10"}}


@pytest.mark.parametrize("path", ["./prod", "prod/", "./", None])
def test_what_flux_would_substitute_is_escaped(repo, path):
    spec = {"path": path, "postBuild": {"substitute": {"a": "b"}}}
    flux = {**thing("Kustomization", "apps", spec=spec), "apiVersion": "kustomize.toolkit.fluxcd.io/v1"}
    write_files(repo.root, {".git/HEAD": "", "clusters/apps.yaml": flux})
    settings = {"env": {"A": "${HOME} $$ $HOME"}}
    repo.write(settings)
    assert repo.pod()["containers"][0]["env"][0]["value"] == "$${HOME} $$$$ $HOME"
    repo.write(settings, flux_substitutes=False)
    assert repo.pod()["containers"][0]["env"][0]["value"] == "${HOME} $$ $HOME"


def test_a_name_selects_no_namesake(repo):
    repo.base(workload(name="a.b"), workload(name="a-b"), workload(name="a.b", namespace="other", replicas=2))
    repo.write(MOVE, components=[{"name": "prod-a.b", "namespace": "shop"}])
    assert repo.write(components=[{"all": True}], owner="look", check_mode=True).result["files"] == []
    done = repo.write(state="absent")
    assert [(row["namespace"], row["name"]) for row in done.rows] == [("shop", "prod-a.b")]


def test_a_reference_follows_a_generated_config_map(repo):
    def generate(value):
        generator = {"configMapGenerator": [{"name": "conf", "literals": [f"a={value}"]}]}
        fields = {**yaml.safe_load((repo.prod / "kustomization.yaml").read_text()), **generator, "namespace": "shop"}
        write_files(repo.prod, {"kustomization.yaml": fields})
        return next(name for name in built(repo.prod) if "conf" in name)

    for name in ("conf", generate(1)):
        generate(1)
        repo.write({"env_from": [{"config_map_ref": {"name": name}}]})
        new_name = generate(2)
        assert repo.pod()["containers"][0]["envFrom"] == [{"configMapRef": {"name": new_name}}]


def test_a_render_that_is_not_the_merge_writes_nothing(repo):
    variable = {"name": "WEB", "objref": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
    write_files(repo.prod, {"kustomization.yaml": {"resources": ["../base"], "vars": [variable]}})
    before = files_in(repo.root)
    with pytest.raises(PodspecError, match=r"with another spec.template.spec.containers\[0\].env\[0\].value"):
        repo.write({"env": {"A": "$(WEB)"}})
    assert files_in(repo.root) == before


def test_a_base_that_is_included_twice_is_refused_with_the_cause(repo):
    files = {"canary/kustomization.yaml": "{resources: [../base], nameSuffix: -canary}"}
    write_files(repo.root, {**files, "prod/kustomization.yaml": "resources: [../base, ../canary]"})
    with pytest.raises(PodspecError, match="cannot tell the Deployment web from a copy"):
        repo.write(MOVE, components=[{"name": "web"}])
    repo.write(MOVE, components=[{"name": "web-canary"}])
    assert ["tolerations" in repo.pod(name) for name in ("web", "web-canary")] == [False, True]


def test_owners_keep_their_order_and_can_both_be_mended(repo):
    repo.write(MOVE, owner="a")
    repo.write({"node_selector": "pool=spot"}, owner="b")
    assert not repo.write(MOVE, owner="a").result["changed"]
    assert repo.pod()["nodeSelector"] == {"pool": "spot"}
    repo.base(workload())
    assert "will not build until" in repo.write(MOVE, owner="a").warnings[-1]
    repo.write({"node_selector": "pool=spot"}, owner="b")
    assert repo.pod()["nodeSelector"] == {"pool": "spot"}


def test_a_second_task_without_an_owner_takes_nothing_back(repo):
    repo.write(MOVE)
    with pytest.raises(PodspecError, match="give this task an `owner` of its own"):
        repo.write({"labels": {"team": "shop"}})
    [row, _other] = repo.write({"labels": {"team": "shop"}}, owner="default").rows
    assert (row["taken_back"], "tolerations" in repo.pod()) == (["nodeSelector", "tolerations"], False)


def test_the_preflight_stops_it_and_accept_lets_it_go(repo, tmp_path):
    snapshot = saved(tmp_path / "cluster.json", node("a", {"pool": "dedicated"}, [POOL_TAINT]), *running("old", "a"))
    before, selector = files_in(repo.root), {"node_selector": "pool=dedicated"}
    done = repo.write(selector, snapshot=snapshot, fails=True)
    assert ("[unschedulable]" in done.result["msg"], done.result["changed"], done.result["files"]) == (True, False, [])
    assert files_in(repo.root) == before
    assert repo.write(selector, snapshot=snapshot, accept="unschedulable").result["changed"]
    assert [row["nodes"] for row in repo.write(MOVE, snapshot=snapshot).rows] == [["a"], ["a"]]


def test_a_custom_resource_is_set_by_the_crd_beside_it(repo):
    rollout = {**workload(containers=[*sized("1"), SIDECAR]), "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    repo.base(rollout)
    repo.write({**MOVE, "containers": {"proxy": {"image": "proxy:2"}}})
    assert repo.pod()["containers"] == [*sized("1"), {**SIDECAR, "image": "proxy:2"}]
    assert repo.pod()["tolerations"] == [TOLERATION]


def test_no_secret_of_the_base_is_copied_into_the_generated_file(repo):
    override = {"setting": "DEFAULT_EXECUTION_QUEUE_POD_SPEC_OVERRIDE", "value": repr('{"spec": {"priority": 1}}')}
    spec = {"extra_settings": [override, {"setting": "AUTH_LDAP_BIND_PASSWORD", "value": "'canary'"}]}
    repo.base({**thing("AWX", "awx", "shop", spec=spec), "apiVersion": "awx.ansible.com/v1beta1"})
    assert repo.write(components=[{"kind": "AWX", "name": "prod-awx", "parts": {"jobs": MOVE}}]).result["changed"]
    assert "canary" not in str(files_in(repo.prod))


def test_no_env_value_is_shown(repo):
    repo.base(workload(containers=sized("1", env=[{"name": "TOKEN", "value": "former-secret"}])))
    done = repo.write({"env": {"TOKEN": "hunter2"}})
    assert "TOKEN" in str(done.diffs)
    assert "hunter2" not in str(done.result)
    assert "former-secret" not in str(done.result) + str(files_in(repo.prod))


def test_someones_own_file_and_a_link_out_of_the_path_are_left_alone(repo):
    write_files(repo.prod, {"podspec-mine.yaml": "# Mine\n"})
    with pytest.raises(PodspecError, match=r"podspec-mine\.yaml was not generated"):
        repo.write(MOVE, owner="mine")
    (repo.prod / "kustomization.yaml").rename(repo.root / "shared.yaml")
    (repo.prod / "kustomization.yaml").symlink_to("../shared.yaml")
    before = files_in(repo.root)
    with pytest.raises(PodspecError, match="nothing outside"):
        repo.write(MOVE)
    assert files_in(repo.root) == before


def test_a_failed_write_puts_the_other_files_back(repo, monkeypatch):
    before, real_sync, calls = files_in(repo.root), os.fsync, []

    def fill_the_disk(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")
        real_sync(descriptor)

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(PodspecError, match=r"kustomization\.yaml: it cannot be written \(No space"):
        repo.write(MOVE)
    assert files_in(repo.root) == before


def test_a_root_with_the_overlays_of_two_clusters_is_refused(repo):
    write_files(repo.root, {"test/kustomization.yaml": OVERLAY})
    with pytest.raises(PodspecError, match="give the folder that this cluster's deployer builds"):
        written(repo.root, defaults=MOVE)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"components": [{"name": "prod-wbe"}]}, "did you mean prod-web"),
        ({"defaults": MOVE, "namespace": "shpo"}, "namespace shpo"),
        ({"defaults": MOVE, "components": []}, "components is empty"),
        ({"components": [{"definition": workload()}]}, "the files are the definition"),
        ({}, "nothing to write"),
    ],
)
def test_bad_input_is_refused(repo, options, said):
    with pytest.raises(PodspecError, match=said):
        repo.write(**options)
