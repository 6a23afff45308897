---
- name: Check the second scheduler
  hosts: localhost
  gather_facts: false
  vars:
    scenario_namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
  tasks:
    - name: Wait until its pod has a node
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ scenario_namespace }}"
        label_selectors: [app.kubernetes.io/instance=bin-packer]
      register: pods
      until: pods.resources[0].spec.nodeName is defined
      retries: 30
      delay: 1

    - name: Read the configuration that the pod mounts
      kubernetes.core.k8s_info:
        kind: ConfigMap
        namespace: "{{ scenario_namespace }}"
        name: "{{ pods.resources[0].spec.volumes[0].configMap.name }}"
      register: config_maps

    - name: Check that the pod is in its pool, and will pack other pods
      ansible.builtin.assert:
        that:
          - pods.resources[0].spec.nodeName is match('dedicated-')
          - profile.schedulerName == 'bin-packer'
          - profile.pluginConfig[0].args.scoringStrategy.type == 'MostAllocated'
      vars:
        profile: "{{ (config_maps.resources[0].data['config.json'] | from_json).profiles[0] }}"
