---
minor_changes:
  - A layer takes ``unpin``, a list of node label keys that leave the node selector and all node affinity.
  - A component takes ``pinned_to``, a node label selector for the workloads that can run on no other node.
