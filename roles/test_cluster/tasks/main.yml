---
- name: Look for misspelt variables
  podspec.core._variables:
    prefix: test_cluster_

- name: Bring the test cluster to its state
  podspec.core.test_cluster:
    state: "{{ test_cluster_state }}"
    dir: "{{ test_cluster_dir }}"
    nodes: "{{ test_cluster_nodes }}"
    bin_dir: "{{ test_cluster_bin_dir }}"
  register: __test_cluster

- name: Say where its credential is
  ansible.builtin.set_fact:
    test_cluster_kubeconfig: "{{ __test_cluster.kubeconfig }}"
