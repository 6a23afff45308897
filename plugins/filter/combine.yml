---
DOCUMENTATION:
  name: combine
  short_description: Merge an operator's component blocks
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - A drop-in for C(combine(recursive=true\)) on a component block.
    - Layer keys, such as C(node_selector), are typed and merged by meaning, and keep the spelling they first had.
      An empty one comes out as an empty mapping or list. Other keys merge as in P(ansible.builtin.combine#filter).
    - A key that no block has stays absent, so a template reads it with C(default).
    - Inside C(strategy) and C(update_strategy), the names that operator-sdk has snake-cased get Kubernetes' spelling.
  positional: _layers
  options:
    _input:
      description: The first block, usually the role's defaults.
      type: raw
      required: true
    _layers:
      description: Later blocks, each given as an argument. Later ones win.
      type: list
      elements: raw
    replace:
      description: Keys whose later value, unless it is empty, replaces the earlier one in place of merging with it.
      type: list
      elements: str
      default: []
    recursive:
      description: Whether mappings under other keys merge. Layer keys always do.
      type: bool
      default: true
    list_merge:
      description: How lists under other keys merge, as in P(ansible.builtin.combine#filter).
      type: str
      default: replace
      choices: [replace, keep, append, prepend, append_rp, prepend_rp]

EXAMPLES: |
  - name: Empty-string defaults meet a custom resource's values
    ansible.builtin.debug:
      msg: "{{ _api | podspec.core.combine(api) }}"
    vars:
      _api: {replicas: 1, node_selector: "", tolerations: ""}
      api: {replicas: 2, node_selector: {pool: eda}}
    # => {replicas: 2, node_selector: {pool: eda}, tolerations: []}

  - name: A component's selector replaces the global one, as in awx-operator
    ansible.builtin.debug:
      msg: "{{ {'node_selector': 'a=1'} | podspec.core.combine({'node_selector': 'b=2'}, replace=['node_selector']) }}"
    # => {node_selector: {b: "2"}}

RETURN:
  _value:
    description: The merged block.
    type: dict
