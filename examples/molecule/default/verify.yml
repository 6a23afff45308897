---
- name: Check where the database runs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read its pod
      kubernetes.core.k8s_info: {kind: Pod, namespace: default, name: db-0}
      register: pod

    - name: Expect it to run on the database pool
      ansible.builtin.assert:
        that:
          - pod.resources[0].spec.nodeName == 'db-1'
          - pod.resources[0].status.phase == 'Running'
