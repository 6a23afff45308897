---
DOCUMENTATION:
  name: awx_pod_spec
  short_description: Make the pod_spec_override of an AWX container group
  description:
    - Merges pod settings into AWX's default job pod, and returns the C(pod_spec_override) that makes AWX run such a pod.
    - AWX replaces lists instead of merging them. So if the settings change a container, the override repeats the main
      container, C(worker), with its default requests.
    - Fields that AWX overwrites, such as the worker's C(image) and C(args), are left out with a warning.
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  extends_documentation_fragment: podspec.core.layer.filter
  positional: _layers
  options:
    _input:
      description: The first layer. It takes the same keys as those in O(_layers).
      type: raw
      required: true
  seealso:
    - plugin: podspec.core.merge
      plugin_type: filter

EXAMPLES: |
  - name: Make an override for big jobs on the dedicated pool
    ansible.builtin.set_fact:
      override: "{{ pool | podspec.core.awx_pod_spec(big) }}"
    vars:
      pool:
        node_selector: {pool: dedicated}
        tolerations: ["dedicated:NoSchedule"]
      big:
        resources: {limits: {memory: 2Gi}}

  - name: The worker has kept its requests
    ansible.builtin.assert:
      that:
        - override.spec.nodeSelector.pool == 'dedicated'
        - override.spec.containers[0].name == 'worker'
        - override.spec.containers[0].resources.requests.cpu == '250m'

  - name: Show the text that a container group takes
    ansible.builtin.debug:
      msg: "{{ override | to_nice_yaml }}"

RETURN:
  _value:
    description: A Pod-shaped mapping. It is empty when the layers change nothing.
    type: dict
