---
- name: Install the chart in the dedicated pool
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.helm
      helm_release:
        name: shop
        namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
        chart_ref: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/shop"
        binary_path: "{{ lookup('env', 'SCENARIO_PROGRAMS') }}/helm-3/bin/helm"
      helm_defaults:
        node_selector: {system/dedicated: my-node-group}
        tolerations: ["system/dedicated=my-node-group:NoSchedule"]
      helm_components:
        - name: web
          settings:
            node_selector: {disktype: ssd}
            env: {RETRIES: 3}
