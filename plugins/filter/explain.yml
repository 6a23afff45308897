---
DOCUMENTATION:
  name: explain
  short_description: Say which layer changed which field
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Takes the arguments of P(podspec.core.merge#filter), and lists what the merge changes.
    - Env values are not masked.
  positional: _layers
  options:
    _input:
      description: A pod spec, a pod template, a Pod, another workload or a custom resource; or a list or multi-document text of manifests.
      type: raw
      required: true
    _layers:
      description: Layers, each given as an argument. A layer is a mapping, YAML or JSON text of one, or a list of layers.
      type: list
      elements: raw
    ignore:
      description: Layer keys to skip, such as C(replicas) in an operator's component block.
      type: list
      elements: str
      default: []
    replace:
      description: Keys whose later value, unless it is empty, replaces the earlier one in place of merging with it.
      type: list
      elements: str
      default: []
    parts:
      description: For a custom resource, a layer for each named part, over the other layers.
      type: raw
      version_added: 1.1.0
    crds:
      description: CustomResourceDefinitions, as manifests or text, whose schemas tell where custom resources keep their pods.
      type: raw
      version_added: 1.1.0

EXAMPLES: |
  - name: Find the layer that chose the pool
    ansible.builtin.debug:
      msg: "{{ pod | podspec.core.explain({'node_selector': 'pool=a'}, {'node_selector': 'pool=b'}) }}"
    vars:
      pod: {containers: [{name: app, image: app}], nodeSelector: {pool: shared}}
    # => [{path: nodeSelector.pool, value: b, former: shared, layer: layer 2}]

  - name: See how a request was worked out
    ansible.builtin.debug:
      msg: "{{ pod | podspec.core.explain(halve) | map(attribute='arithmetic') | list }}"
    vars:
      pod: {containers: [{name: app, image: app, resources: {requests: {cpu: 150m}}}]}
      halve: {resources: {requests: {cpu: {scale: 0.5, at_least: 100m}}}}
    # => ["150m * 0.5 = 75m, then 75m raised to at_least 100m"]

RETURN:
  _value:
    description: For each changed field its C(path), C(value), C(former) value and C(layer), with C(null) for an absent value.
      When the target has a kind, C(workload) names it. For an amount that a rule gave, C(arithmetic) shows the steps.
    type: list
    elements: dict
