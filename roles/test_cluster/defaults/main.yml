---
test_cluster_state: present
test_cluster_dir: ~/.cache/podspec.core/test_cluster
test_cluster_nodes: [{name: node-1}, {name: node-2}, {name: node-3}]
test_cluster_bin_dir: ""
