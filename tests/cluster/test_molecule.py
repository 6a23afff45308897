"""Each molecule scenario, against the shared control plane."""

import pytest

from tools.binaries import BUILD, ROOT

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("extensions/molecule/*/molecule.yml"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(ansible, namespace, scenario):
    ansible.home = ROOT / "extensions"
    ansible.environment.update(SCENARIO_NAMESPACE=namespace, SCENARIO_PROGRAMS=str(BUILD / "programs"))
    run = ansible.command("molecule", "--base-config", "molecule/config.yml", "test", "--scenario-name", scenario)
    assert all(step in run.output.lower() for step in ("converge", "idempotence", "verify"))
