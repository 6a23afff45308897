---
DOCUMENTATION:
  name: awx_pod_spec
  short_description: Make the pod_spec_override of an AWX container group
  description:
    - Merges layers into AWX's default job pod, and gives the smallest override that yields the result under AWX's own
      merge, which replaces lists whole.
    - The main container is C(worker). When containers are touched it comes first and keeps its default requests.
    - Fields that AWX overwrites, such as the worker's C(image) and C(args), are left out with a warning.
  author: The podspec.core contributors (!UNKNOWN)
  positional: layers
  options:
    _input:
      description: A layer, as a mapping, YAML or JSON text, or a list of layers.
      type: raw
      required: true
    layers:
      description: More layers, later over earlier.
      type: raw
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
