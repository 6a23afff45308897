---
DOCUMENTATION:
  name: resources
  short_description: Merge requests and limits
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Merges by key, and spells quantities as the API server stores them.
    - An amount may be a rule with C(default), C(scale), C(at_least) and C(at_most), which applies to the earlier values.
    - A request above its limit is an error that names both values and their layers.
    - Each value may be structured, or YAML or JSON text. Blank text, C(null), C({}), C([]) and C(omit) add nothing.
  positional: _layers
  options:
    _input:
      description: The first mapping of C(requests) and C(limits).
      type: raw
      required: true
    _layers:
      description: Later values, each given as an argument. Later ones win.
      type: list
      elements: raw

EXAMPLES: |
  - name: Add limits to the default requests
    ansible.builtin.debug:
      msg: "{{ {'requests': {'cpu': 0.5}} | podspec.core.resources('limits: {cpu: 2, memory: 1.5Gi}') }}"
    # => {requests: {cpu: 500m}, limits: {cpu: "2", memory: 1536Mi}}

  - name: Halve a request, and add a limit where there is none
    ansible.builtin.debug:
      msg: "{{ {'requests': {'memory': '2Gi'}} | podspec.core.resources(rules) }}"
    vars:
      rules: {requests: {memory: {scale: 0.5}}, limits: {memory: {default: 512Mi}}}
    # => {requests: {memory: 1Gi}, limits: {memory: 1Gi}}

RETURN:
  _value:
    description: A resources mapping.
    type: dict
