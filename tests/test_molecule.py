"""Each molecule scenario, against the shared control plane."""

import shutil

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


@pytest.mark.parametrize("role_path", ["project/roles/mine", "mine"])
def test_the_shipped_scenario_finds_the_users_role(offline_ansible, role_path):
    """The project holds the role in roles/, or is the role."""
    ansible = offline_ansible
    project, tasks = ansible.home / role_path.partition("/")[0], ansible.home / role_path / "tasks"
    tasks.mkdir(parents=True)
    (tasks / "main.yml").write_text("- ansible.builtin.debug: {msg: My own role ran}\n")
    shutil.copytree(ROOT / "examples/molecule", project / "molecule")
    scenario = project / "molecule/default"
    (scenario / "converge.yml").write_text("- {hosts: localhost, gather_facts: false, roles: [mine]}\n")
    (scenario / "create.yml").unlink()  # This role needs no cluster.
    ansible.home = project
    assert "My own role ran" in ansible.command("molecule", "converge").text
