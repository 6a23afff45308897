---
# Shared by every scenario. tests/test_molecule.py supplies the cluster and SCENARIO_NAMESPACE.
# With no inventory, plays run on the implicit localhost, whose Python is Ansible's own and has the kubernetes package.
prerun: false
scenario:
  test_sequence: [prepare, converge, idempotence, verify]
