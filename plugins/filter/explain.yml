---
DOCUMENTATION:
  name: explain
  short_description: Say which layer changed which field
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Takes the arguments of P(podspec.core.merge#filter), and lists what the merge changes.
    - Unlike a task's diff, the result shows the values of environment variables.
  extends_documentation_fragment: podspec.core.layer.filter
  positional: _layers
  options:
    _input:
      description: A pod spec, a pod template, a workload or a custom resource. It may also be a list of manifests, or YAML text of them.
      type: raw
      required: true
    ignore:
      description: Keys to skip in every layer, such as C(replicas) in a block from an operator's custom resource.
      type: list
      elements: str
      default: []
    replace:
      description: Keys whose value replaces the earlier one instead of being merged with it. An empty value replaces nothing.
      type: list
      elements: str
      default: []
    parts:
      description: For a custom resource, a mapping from the name of a part, such as C(postgres), to a layer for that part alone.
      type: raw
      version_added: 1.1.0
    crds:
      description: CustomResourceDefinitions, as manifests or text. Their schemas show where custom resources keep their pod settings.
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
