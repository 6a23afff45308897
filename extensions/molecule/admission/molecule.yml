---
# Pods that the role never saw land on the pool. The rest is in ../config.yml.
scenario:
  name: admission
  test_sequence: [prepare, converge, idempotence, verify, cleanup]
