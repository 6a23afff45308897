---
- name: Start a cluster with a general pool and a tainted one
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.test_cluster
      test_cluster_dir: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/cluster"
      test_cluster_bin_dir: "{{ lookup('env', 'TEST_CLUSTER_BIN_DIR') }}"
      test_cluster_nodes:
        - {name: general-1, labels: {pool: general}}
        - {name: db-1, labels: {pool: db}, taints: ["dedicated=db:NoSchedule"], cpu: 4, memory: 16Gi}
