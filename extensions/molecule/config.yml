---
# Shared by every scenario. tests/cluster/test_molecule.py supplies the cluster and SCENARIO_NAMESPACE.
prerun: false
ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=localhost,", --connection=local]
scenario:
  test_sequence: [prepare, converge, idempotence, verify]
