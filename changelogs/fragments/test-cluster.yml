---
minor_changes:
  - The new role ``test_cluster`` runs a real control plane on loopback for your own molecule scenarios.
    ``examples/molecule`` holds a scenario to copy.
