---
DOCUMENTATION:
  name: node_selector
  short_description: Merge node selectors
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Merges the selectors label by label. A label with the value C(null) is removed, and other values become strings.
    - Each value may be structured, or YAML or JSON text. Blank text, C(null), C({}), C([]) and C(omit) add nothing.
    - Text may also be C(a=b,c=d).
  positional: _layers
  options:
    _input:
      description: The first selector.
      type: raw
      required: true
    _layers:
      description: Later values, each given as an argument. Later ones win.
      type: list
      elements: raw

EXAMPLES: |
  - name: Text meets a mapping
    ansible.builtin.debug:
      msg: "{{ 'pool=shared,version=1.10' | podspec.core.node_selector({'pool': none, 'spot': true}) }}"
    # => {version: "1.10", spot: "true"}

RETURN:
  _value:
    description: A mapping of strings.
    type: dict
