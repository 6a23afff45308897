"""Real schedulers load what is rendered for them, and 1.22's own reading of a Policy checks the translation."""

import json
import random
import socket
import subprocess
from contextlib import suppress

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._scheduler.catalog import PREDICATES, PRIORITIES, RATIO
from ansible_collections.podspec.core.plugins.module_utils._scheduler.render import as_json, render
from tools.binaries import program
from tools.control_plane import free_port, running
from tools.kube import eventually

TOOLSETS = {"1.17": "kubernetes-1.17", "1.22": "kubernetes-1.22", "1.23": "kubernetes-1.23", "1.34": "kubernetes"}
PRESETS = [{}, *({"openshift_version": f"3.{minor}"} for minor in range(1, 12))]
LABELS = ["region", "zone", "example.com/rack", "kubernetes.io/hostname"]
OWN_NAMES = ["Mine", "Region", "Zone", "CheckServiceAffinity", "CheckNodeLabelPresence", "NodeLabel", "ServiceAffinity"]


def generated_options(seed):
    """Return random options for the module. Most of them are valid."""
    rng = random.Random(seed)

    def up_to(most, make):
        return [make() for _ in range(rng.randint(0, most))]

    def custom(kind, **argument):
        return {"name": rng.choice([*OWN_NAMES, "RequestedToCapacityRatio", None]), "argument": {kind: argument}}

    def weighted(entries, weight=None):
        return [{**entry, "weight": weight or rng.choice([1, 2, "3", 50, 10000])} for entry in entries]

    def labels():
        return rng.sample(LABELS, rng.randint(1, 2))

    def optional_boolean():
        return rng.choice([True, False, None])

    def ratio():
        points = sorted(rng.sample(range(101), rng.randint(1, 3)))
        shape = [{"utilization": point, "score": rng.randint(0, 10)} for point in points]
        return custom(RATIO, shape=shape, resources=rng.choice([None, [{"name": "cpu", "weight": 3}, "memory"]]))

    def extender():
        managed = {"name": f"example.com/{rng.choice('abc')}", "ignoredByScheduler": optional_boolean()}
        return {
            "urlPrefix": "https://127.0.0.1/never-called",
            "filterVerb": "filter",
            "prioritizeVerb": rng.choice(["rank", None]),
            "bindVerb": rng.choice(["bind", None, None]),
            "weight": rng.randint(1, 9),
            "enableHttps": optional_boolean(),
            "tlsConfig": rng.choice([None, {"insecure": True, "serverName": "extender"}]),
            "httpTimeout": rng.choice([None, "1m30s", 1500000000]),
            "nodeCacheCapable": optional_boolean(),
            "managedResources": rng.choice([None, [managed]]),
            "ignorable": optional_boolean(),
        }

    predicates = [
        *up_to(12, lambda: rng.choice(list(PREDICATES))),
        *up_to(2, lambda: custom("serviceAffinity", labels=labels())),
        *up_to(2, lambda: custom("labelsPresence", labels=labels(), presence=optional_boolean())),
    ]
    priorities = [
        *weighted(up_to(9, lambda: {"name": rng.choice(list(PRIORITIES))})),
        *weighted(up_to(2, lambda: custom("serviceAntiAffinity", label=labels()[0])), rng.randint(1, 5)),
        *weighted(
            up_to(2, lambda: custom("labelPreference", label=labels()[0], presence=optional_boolean())),
            rng.randint(1, 5),
        ),
        *weighted(up_to(1, ratio)),
    ]
    rng.shuffle(priorities)
    return {
        "predicates": predicates,
        "priorities": priorities,
        "extenders": up_to(2, extender),
        "hard_pod_affinity_symmetric_weight": rng.choice([None, 0, 7, 100]),
    }


def configs_for(version, samples=24):
    """Return the distinct configurations for the presets, and for those generated options that are accepted."""
    configs = [render({**options, "kubernetes_version": version}).config for options in PRESETS]
    for seed in range(samples):
        with suppress(PodspecError):
            configs.append(render({**generated_options(seed), "kubernetes_version": version}).config)
    assert len(configs) > len(PRESETS) + samples / 2
    return list({as_json(config): config for config in configs}.values())


class Refused(Exception):
    """A scheduler's refusal to start with a configuration."""


class Schedulers:
    """Runs schedulers against a port that this process holds and never answers on."""

    def __init__(self, directory, port):
        self.directory, self.address = directory, f"127.0.0.1:{port}"

    def command(self, version, config):
        path = self.directory / "config.json"
        path.write_text(as_json(config))
        command = [program("kube-scheduler", TOOLSETS[version]), f"--master=https://{self.address}", "--secure-port=0"]
        if config["kind"] == "Policy":
            return [*command, f"--policy-config-file={path}", "--port=0", "--leader-elect=false"]
        return [*command, f"--config={path}"]

    def start(self, version, config):
        """Start a scheduler, and raise Refused if it ends before it calls the API server.

        A scheduler calls the API server only once it has built all of its plugins.
        """
        log = self.directory / "scheduler.log"
        log.write_text("")
        with running(self.command(version, config), log) as process:
            eventually(lambda: process.poll() is not None or "connection refused" in log.read_text(), "the scheduler")
            if process.poll() is not None:
                raise Refused(f"{log.read_text()[:1000]}\n{json.dumps(config)}")

    def profile(self, version, config):
        """Return the profile as the scheduler itself fills it in."""
        written = self.directory / "written.yml"
        command = [*self.command(version, config), f"--write-config-to={written}"]
        if config["kind"] == "Policy":  # 1.22 can print a Policy's plugins only in the older format.
            base = {"apiVersion": "kubescheduler.config.k8s.io/v1beta1", "kind": "KubeSchedulerConfiguration"}
            addresses = dict.fromkeys(("healthzBindAddress", "metricsBindAddress"), f"127.0.0.1:{free_port()}")
            (self.directory / "base.json").write_text(json.dumps({**base, **addresses}))
            command.append(f"--config={self.directory / 'base.json'}")
        done = subprocess.run(command, capture_output=True, text=True, env={}, timeout=120)
        if done.returncode:
            raise Refused(f"{done.stderr[:1000]}\n{json.dumps(config)}")
        return yaml.safe_load(written.read_text())["profiles"][0]


@pytest.fixture
def schedulers(programs, tmp_path):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield Schedulers(tmp_path, held.getsockname()[1])


def weights(profile, point):
    return {plugin["name"]: plugin["weight"] for plugin in profile["plugins"][point].get("enabled", ())}


def arguments(profile, plugin):
    return next((config["args"] for config in profile["pluginConfig"] if config["name"] == plugin), {})


@pytest.mark.parametrize("version", ["1.17", "1.22"])
def test_policies_load(schedulers, version):
    for config in [render({}).config, *configs_for(version)]:
        schedulers.start(version, config)


def test_translations_load_on_the_first_version_without_policies(schedulers):
    for config in configs_for("1.23"):
        enabled = config["profiles"][0]["plugins"]["score"]["enabled"]
        assert schedulers.profile("1.23", config)["plugins"]["score"].get("enabled", []) == enabled


@pytest.mark.parametrize("lists", [{}, {"predicates": [{"name": "HostName"}]}, {"priorities": []}])
def test_a_list_that_a_file_leaves_out_stays_the_schedulers_own(schedulers, lists):
    policy = {"kind": "Policy", "apiVersion": "v1", **lists}
    assert render({"kubernetes_version": "1.22"}, as_json(policy)).config == policy
    config, _, warnings = render({"kubernetes_version": "1.34"}, as_json(policy))
    stock = schedulers.profile("1.34", {key: config[key] for key in ("apiVersion", "kind")})
    assert (schedulers.profile("1.34", config) == stock) == ("priorities" not in lists)
    assert not warnings


SUCCESSORS = {
    **dict.fromkeys(("EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits"), "NodeVolumeLimits"),
    "NodeLabel": "NodeAffinity",
}
STRATEGIES = {
    "NodeResourcesLeastAllocated": "LeastAllocated",
    "NodeResourcesMostAllocated": "MostAllocated",
    "RequestedToCapacityRatio": "RequestedToCapacityRatio",
}


def test_translations_load_and_match_what_1_22_makes_of_the_policy(schedulers):
    for policy in configs_for("1.22"):
        config, notes, _ = render({"kubernetes_version": "1.34"}, as_json(policy))
        old, new = schedulers.profile("1.22", policy), schedulers.profile("1.34", config)
        lost = " ".join(note.message for note in notes if note.fidelity == "none")

        filters = {SUCCESSORS.get(plugin, plugin) for plugin in weights(old, "filter")}
        assert filters - {"ServiceAffinity"} <= set(weights(new, "multiPoint"))
        assert new["plugins"]["filter"] == new["plugins"]["preFilter"] == new["plugins"]["preScore"] == {}
        assert ("ServiceAffinity" in filters) == ("podAffinity" in lost)

        scores = weights(old, "score")
        assert bool(scores.pop("NodePreferAvoidPods", 0)) == ("preferAvoidPods" in lost)
        for retired, successor in (("NodeLabel", "NodeAffinity"), ("ServiceAffinity", "PodTopologySpread")):
            if retired in scores:
                scores[successor] = scores.get(successor, 0) + scores.pop(retired)
        strategies = {STRATEGIES[plugin]: scores.pop(plugin) for plugin in STRATEGIES if plugin in scores}
        assert (len(strategies) > 1) == ("one strategy" in lost)
        if strategies:
            strategy = arguments(new, "NodeResourcesFit")["scoringStrategy"]
            scores["NodeResourcesFit"] = max(strategies.values())
            assert strategies[strategy["type"]] == scores["NodeResourcesFit"]
            if strategy["type"] == "RequestedToCapacityRatio":
                ratio = arguments(old, "RequestedToCapacityRatio")
                assert strategy["requestedToCapacityRatio"]["shape"] == ratio["shape"]
                assert strategy["resources"] == ratio.get("resources", strategy["resources"])
        assert weights(new, "score") == scores, policy

        assert_same_labels(old, new)
        for plugin, key in (("InterPodAffinity", "hardPodAffinityWeight"), ("PodTopologySpread", "defaultingType")):
            if plugin in weights(old, "score") and not arguments(new, plugin).get("defaultConstraints"):
                assert arguments(new, plugin)[key] == arguments(old, plugin)[key], policy


def assert_same_labels(old, new):
    added = arguments(new, "NodeAffinity").get("addedAffinity", {})
    required = added.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", [])
    preferred = [term["preference"] for term in added.get("preferredDuringSchedulingIgnoredDuringExecution", [])]
    for terms, suffix in ((required, "Labels"), (preferred, "LabelsPreference")):
        assert {
            (requirement["operator"], requirement["key"]) for term in terms for requirement in term["matchExpressions"]
        } == {
            (operator, label)
            for operator, prefix in (("Exists", "present"), ("DoesNotExist", "absent"))
            for label in arguments(old, "NodeLabel").get(prefix + suffix, ())
        }
    keys = {
        constraint["topologyKey"] for constraint in arguments(new, "PodTopologySpread").get("defaultConstraints", ())
    }
    spread = set(arguments(old, "ServiceAffinity").get("antiAffinityLabelsPreference", ()))
    assert spread <= keys <= spread | {"kubernetes.io/hostname"}


def entry(kind, weight=None, name="Mine", **argument):
    return {"name": name, "argument": {kind: argument}, **({"weight": weight} if weight else {})}


def extender(**fields):
    return {"urlPrefix": "https://127.0.0.1/never-called", **fields}


SHAPE = [{"utilization": 0, "score": 1}]
GPU = {"name": "example.com/gpu"}
FATAL = {
    "both presence": {
        "predicates": [entry("labelsPresence", labels=["a"], presence=presence) for presence in (True, False)]
    },
    "has both": {
        "priorities": [entry("labelPreference", 1, label="a", presence=presence) for presence in (True, False)]
    },
    "every serviceAntiAffinity": {"priorities": [entry("serviceAntiAffinity", weight, label="a") for weight in (1, 2)]},
    "every labelPreference": {
        "priorities": [entry("labelPreference", weight, label=f"a{weight}") for weight in (1, 2)]
    },
    "takes one": {"priorities": [entry(RATIO, 1, name, shape=SHAPE) for name in ("One", "Two")]},
    "rising": {"priorities": [entry(RATIO, 1, shape=SHAPE * 2)]},
    "0 to 10": {"priorities": [entry(RATIO, 1, shape=[{"utilization": 0, "score": 11}])]},
    "0 to 100": {"predicates": [{"name": "MatchInterPodAffinity"}], "hardPodAffinitySymmetricWeight": 101},
    "one bindVerb": {"extenders": [extender(bindVerb="bind")] * 2},
    "weight of 1": {"extenders": [extender(prioritizeVerb="rank")]},
    "list it once": {"extenders": [extender(managedResources=[GPU])] * 2},
    "extended resource": {"extenders": [extender(managedResources=[{"name": "cpu"}])]},
    "add PodFitsResources": {"extenders": [extender(managedResources=[{**GPU, "ignoredByScheduler": True}])]},
    "insecure": {"extenders": [extender(tlsConfig={"insecure": True, "caFile": __file__})]},
    "PEM file": {"extenders": [extender(tlsConfig={"caData": "YQ=="})]},
}


@pytest.mark.parametrize("message", FATAL)
def test_what_is_refused_does_stop_a_scheduler(schedulers, message):
    policy = {"kind": "Policy", "apiVersion": "v1", "predicates": [], "priorities": [], **FATAL[message]}
    with pytest.raises(PodspecError, match=message):
        render({"kubernetes_version": "1.22"}, as_json(policy))
    with pytest.raises(Refused):
        schedulers.start("1.22", policy)


@pytest.mark.parametrize(
    ("version", "fields"),
    [
        ("1.17", {"predicates": [{"name": "GeneralPredicates"}, {"name": "HostName"}]}),
        ("1.17", {"predicates": [{"name": "EvenPodsSpread"}]}),
        ("1.22", {"predicates": [{"name": "CheckNodeCondition"}]}),
        ("1.22", {"predicates": [entry("serviceAffinity", name="CheckServiceAffinity", labels=["a"])]}),
        ("1.22", {"priorities": [{"name": "RequestedToCapacityRatioPriority", "weight": 1}]}),
    ],
)
def test_what_is_fixed_would_stop_a_scheduler(schedulers, version, fields):
    policy = {"kind": "Policy", "apiVersion": "v1", "predicates": [], "priorities": [], **fields}
    with pytest.raises(Refused):
        schedulers.start(version, policy)
    config, notes, _ = render({"kubernetes_version": version}, as_json(policy))
    assert len(notes) == 1
    schedulers.start(version, config)
