---
DOCUMENTATION:
  name: resources
  short_description: Merge requests and limits
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Merges by key, and spells quantities as the API server stores them.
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

RETURN:
  _value:
    description: A resources mapping.
    type: dict
