---
# Pods that the role never saw land on the pool. The sequence and the rest are in ../config.yml.
scenario:
  name: admission
