"""Compares our forecast of a deployer's next write with what the real write stores.

Each case deploys a random manifest, applies random settings, and deploys the same manifest again.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ansible_collections.podspec.core.plugins.module_utils._commands.apply import command, request
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.plugin_utils._options import validated
from tests.support.forecasts import forecast_for
from tests.support.host import Host
from tools import binaries
from tools.control_plane import ControlPlane, control_plane
from tools.deployer_proof_cases import random_manifest, random_settings

CLIENT_SIDE, SERVER_SIDE, HELM_3, HELM_4 = "kubectl client-side", "forced server-side", "Helm 3", "Helm 4"
DEPLOYERS = (CLIENT_SIDE, SERVER_SIDE, HELM_3, HELM_4)
STAYS, TAKEN_BACK, REFUSED, WRONG = "all stays", "some is taken back", "refused", "WRONG"
# Deployers merge these lists by key, and where an entry then stands is not forecast.
_KEYED_LISTS = ("containers", "env", "ports", "topologySpreadConstraints", "volumeMounts", "volumes")


class Outcome(NamedTuple):
    """How one case ended. Only a wrong forecast has a story."""

    deployer: str
    result: str
    story: str = ""


class _Deployment(NamedTuple):
    """One manifest, and the real program that deploys it."""

    deployer: str
    manifest: dict[str, Any]
    kubeconfig: Path
    home: Path

    def write(self) -> str:
        """Deploy the manifest, and return the program's error, which is empty if it has succeeded."""
        names, text = self.manifest["metadata"], json.dumps(self.manifest)
        if self.deployer in (HELM_3, HELM_4):
            (self.home / "chart/templates").mkdir(parents=True, exist_ok=True)
            (self.home / "chart/Chart.yaml").write_text("{apiVersion: v2, name: proof, version: 1.0.0}")
            (self.home / "chart/templates/workload.yaml").write_text(text)
            helm = binaries.program("helm", self.deployer.lower().replace(" ", "-"))
            words = [str(helm), "upgrade", "--install", names["name"], f"{self.home}/chart", "-n", names["namespace"]]
        else:
            words = [str(binaries.program("kubectl")), "apply", "-f", "-"]
        if self.deployer == SERVER_SIDE:
            words += ["--server-side", "--force-conflicts", "--field-manager=kustomize-controller"]
        environment = {"KUBECONFIG": str(self.kubeconfig), "HOME": str(self.home)}
        done = subprocess.run(words, input=text, env=environment, capture_output=True, text=True, check=False)
        return done.stderr if done.returncode else ""


def prove(plane: ControlPlane, namespace: str, seeds: Iterable[int]) -> Iterable[Outcome]:
    """Yield the outcome of one case for each seed."""
    with tempfile.TemporaryDirectory() as home:
        for seed in seeds:
            yield _run_case(plane, namespace, seed, Path(home))


def _run_case(plane: ControlPlane, namespace: str, seed: int, home: Path) -> Outcome:
    chance, deployer = random.Random(seed), DEPLOYERS[seed % len(DEPLOYERS)]
    manifest = random_manifest(chance, f"seed-{seed}", namespace)
    if deployer == SERVER_SIDE:
        manifest["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"] = "proof"
    deployment = _Deployment(deployer, manifest, plane.kubeconfig, home)
    if error := deployment.write():
        raise RuntimeError(f"seed {seed} cannot be deployed: {error}")
    # Half of the cases forecast from an object that holds a patch already.
    for _run in range(chance.randint(1, 2)):
        settings, forecast = _apply_and_forecast(plane, manifest, chance)
    patched = plane.kube.get(manifest)["spec"]
    error, stored = deployment.write(), plane.kube.get(manifest)["spec"]
    plane.kube.delete(manifest)

    expected = forecast.manifest["spec"]
    if error and forecast.refusal:
        return Outcome(deployer, REFUSED)
    if not error and not forecast.refusal and _comparable(expected) == _comparable(stored):
        return Outcome(deployer, STAYS if _comparable(stored) == _comparable(patched) else TAKEN_BACK)
    story = {
        "manifest": manifest["spec"]["template"],
        "settings": settings,
        "forecast": forecast.refusal or _comparable(expected)["template"],
        "real": error or _comparable(stored)["template"],
    }
    return Outcome(deployer, WRONG, f"seed {seed}, {deployer}: {json.dumps(story, sort_keys=True)}")


def _apply_and_forecast(plane: ControlPlane, manifest: dict[str, Any], chance: random.Random) -> tuple[Any, Any]:
    """Apply random settings that change the workload. Return them, and the forecast that was made before the write."""
    host, names = Host(plane.kubeconfig), manifest["metadata"]
    while True:
        settings = random_settings(chance)
        component = {"kind": manifest["kind"], "name": names["name"], "settings": settings}
        given = {"namespace": names["namespace"], "owner": "proof", "preflight": "skip", "components": [component]}
        options = validated(request.OPTIONS, given)
        try:
            if forecast := forecast_for(host, options):
                host.run(command.apply, options, "")
                return settings, forecast
        except PodspecError as error:
            if "would refuse" not in str(error) and "above" not in str(error):
                raise


def _comparable(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _comparable(child, key) for key, child in value.items()}
    if not isinstance(value, list):
        return value
    entries = [_comparable(entry) for entry in value]
    return sorted(entries, key=lambda entry: json.dumps(entry, sort_keys=True)) if name in _KEYED_LISTS else entries


def main() -> None:
    """Run the proof, print its tally, and exit with 1 if a forecast was wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1000, help="of the first case; each further one takes the next")
    arguments = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    with control_plane() as plane:
        for outcome in prove(plane, "default", range(arguments.seed, arguments.seed + arguments.cases)):
            tally[outcome.deployer, outcome.result] += 1
            if outcome.story:
                print(outcome.story, flush=True)
    for (deployer, result), count in sorted(tally.items()):
        print(f"{deployer}: {count} {result}")
    sys.exit(any(result == WRONG for _deployer, result in tally))


if __name__ == "__main__":
    main()
