---
- name: Make pods from the resource, as the operator and AWX would
  hosts: localhost
  gather_facts: false
  vars:
    scenario_namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
    spec: "{{ awx.resources[0].spec }}"
    job: "{{ (spec.extra_settings[1].value | trim(\"'\") | from_yaml).spec }}"
    placements:
      - {name: web, selector: "{{ spec.web_node_selector }}", tolerations: "{{ spec.web_tolerations }}"}
      - {name: task, selector: "{{ spec.task_node_selector }}", tolerations: "{{ spec.task_tolerations }}"}
      - {name: postgres, selector: "{{ spec.postgres_selector }}", tolerations: "{{ spec.postgres_tolerations }}"}
      - {name: job, selector: "{{ job.nodeSelector | to_nice_yaml }}", tolerations: "{{ job.tolerations | to_nice_yaml }}"}
  tasks:
    - name: Read the resource
      kubernetes.core.k8s_info:
        api_version: awx.ansible.com/v1beta1
        kind: AWX
        namespace: "{{ scenario_namespace }}"
      register: awx

    - name: Create the pods
      kubernetes.core.k8s:
        namespace: "{{ scenario_namespace }}"
        definition: |
          {% for each in placements %}
          ---
          apiVersion: v1
          kind: Pod
          metadata:
            name: {{ each.name }}
          spec:
            containers: [{name: main, image: awx}]
            nodeSelector:
              {{ each.selector | indent(4) }}
            tolerations:
              {{ each.tolerations | indent(4) }}
          {% endfor %}

    - name: Wait until they have nodes
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ scenario_namespace }}"
      register: pods
      until: pods.resources | selectattr('spec.nodeName', 'defined') | list | length == 4
      retries: 30
      delay: 1

    - name: Check that all are in the pool, and that the resource has kept its own settings
      ansible.builtin.assert:
        that:
          - nodes.web is match('dedicated-') and nodes.task is match('dedicated-')
          - nodes.postgres == 'dedicated-1' and nodes.job == 'dedicated-2'
          - (spec.web_node_selector | from_yaml)['kubernetes.io/os'] == 'linux'
          - spec.extra_settings[0].setting == 'MAX_PAGE_SIZE'
      vars:
        nodes: "{{ dict(pods.resources | map(attribute='metadata.name') | zip(pods.resources | map(attribute='spec.nodeName'))) }}"
