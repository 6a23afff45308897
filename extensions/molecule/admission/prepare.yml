---
- name: Start from a workload that someone else deploys
  hosts: localhost
  gather_facts: false
  vars:
    release: old
  tasks:
    - name: Deploy it, as its owner does
      kubernetes.core.k8s:
        namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
        template: web.yml.j2
        apply: true
