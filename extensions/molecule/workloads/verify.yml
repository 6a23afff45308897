---
- name: Check where the scheduler put the new pod
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for it to be bound
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
        label_selectors: [moved=true]
        field_selectors: [spec.nodeName!=]
      register: bound
      until: bound.resources | length > 0
      retries: 20
      delay: 1

    - name: Expect the pool's SSD node, and the owner's toleration kept
      ansible.builtin.assert:
        that:
          - bound.resources[0].spec.nodeName == 'dedicated-1'
          - (bound.resources[0].spec.tolerations | map(attribute='key'))[:2] == ['own', 'system/dedicated']
