---
DOCUMENTATION:
  name: tolerations
  short_description: Merge tolerations
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Returns the tolerations of all the values. An entry with the same key, operator, value and effect replaces the earlier one in place.
    - Each value may be structured, or YAML or JSON text. Blank text, C(null), C({}), C([]) and C(omit) add nothing.
    - An entry may be written as a taint, C(key=value:Effect) or C(key:Effect). A single entry needs no list around it.
  positional: _layers
  options:
    _input:
      description: The first tolerations.
      type: raw
      required: true
    _layers:
      description: Later values, each given as an argument. Later ones win.
      type: list
      elements: raw

EXAMPLES: |
  - name: A component adds to the default
    ansible.builtin.debug:
      msg: "{{ 'pool=eda:NoSchedule' | podspec.core.tolerations(component) }}"
    vars:
      component: {key: spot, operator: Exists, effect: noexecute, toleration_seconds: "300"}
    # => - {key: pool, operator: Equal, value: eda, effect: NoSchedule}
    #    - {key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 300}

RETURN:
  _value:
    description: A list of tolerations.
    type: list
    elements: dict
