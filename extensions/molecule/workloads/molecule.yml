---
# The sequence of steps is in ../config.yml.
scenario:
  name: workloads
