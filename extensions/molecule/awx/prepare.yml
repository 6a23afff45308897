---
- name: Start from an AWX that has settings of its own
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Define the kind
      kubernetes.core.k8s:
        src: "{{ playbook_dir }}/files/crd.yml"

    - name: Create the resource, once its kind is served
      kubernetes.core.k8s:
        definition:
          apiVersion: awx.ansible.com/v1beta1
          kind: AWX
          metadata:
            name: demo
            namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
          spec:
            node_selector: "kubernetes.io/os: linux"
            extra_settings: [{setting: MAX_PAGE_SIZE, value: "500"}]
      register: created
      until: created is succeeded
      retries: 10
      delay: 1
