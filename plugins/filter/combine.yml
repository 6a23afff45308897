---
DOCUMENTATION:
  name: combine
  short_description: Merge blocks of an operator's settings
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Use it instead of C(combine(recursive=true\)) in an operator's role, to merge a block of the custom resource, such as C(api),
      over the role's defaults for that block.
    - Pod settings, such as C(node_selector), may be text in one block and a mapping in the next. They are merged by what the field
      means, so tolerations add up. An empty setting comes out as an empty mapping or list.
    - All other keys, such as C(replicas), are merged as P(ansible.builtin.combine#filter) merges them.
    - Each key keeps the spelling that it had first. A key that no block has stays absent, so read it with C(default) in a template.
    - Inside C(strategy) and C(update_strategy), names that operator-sdk has turned into snake_case get Kubernetes' spelling back.
  extends_documentation_fragment: podspec.core.layer.filter
  positional: _layers
  options:
    _input:
      description: The first block, usually the role's defaults.
      type: raw
      required: true
    replace:
      description: Keys whose value replaces the earlier one instead of being merged with it. An empty value replaces nothing.
      type: list
      elements: str
      default: []
    recursive:
      description: Whether to merge the mappings under keys that are not pod settings. Pod settings are always merged.
      type: bool
      default: true
    list_merge:
      description: How to merge the lists under keys that are not pod settings, as in P(ansible.builtin.combine#filter).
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
