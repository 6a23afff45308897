---
- name: Check the chart's pod
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until it has a node
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      register: pods
      until: pods.resources[0].spec.nodeName is defined
      retries: 30
      delay: 1

    - name: Check that the first pod was already in its pool, with both variables
      ansible.builtin.assert:
        that:
          - pods.resources | map(attribute='spec.nodeName') | list == ['dedicated-1']
          - pods.resources[0].spec.containers[0].env | map(attribute='value') | list == ['kept', '3']
