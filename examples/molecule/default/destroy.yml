---
- name: End the cluster
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.test_cluster
      test_cluster_dir: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/cluster"
      test_cluster_state: absent
