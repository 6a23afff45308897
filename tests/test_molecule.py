"""Each molecule scenario, against the shared control plane."""

import pytest

from tools.binaries import BUILD, ROOT

pytestmark = pytest.mark.slow

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("extensions/molecule/*/molecule.yml"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(ansible, namespace, scenario):
    ansible.home = ROOT / "extensions"
    ansible.environment.update(SCENARIO_NAMESPACE=namespace, SCENARIO_PROGRAMS=str(BUILD / "programs"), NO_COLOR="1")
    run = ansible.command("molecule", "--base-config", "molecule/config.yml", "test", "--scenario-name", scenario)
    # Molecule exits 0 when a step has no playbook, or when a play matches no host.
    for step in ("converge", "idempotence", "verify"):
        assert f"{step}: Executed: Successful" in run.text, run.output
    assert "no hosts matched" not in run.text, run.output
