---
DOCUMENTATION:
  name: merge
  short_description: Apply layers to a pod spec, a workload or manifests
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Applies pod settings by what each field means. Tolerations add up, required node affinity gets stricter, and
      containers, volumes and variables are found by name.
    - In a list of manifests, those that have no pods are returned unchanged.
    - It can set a custom resource that has a pod template at C(spec.template), or whose CRD is among the manifests or in O(crds).
      It needs no CRD for AWX, EDA, Galaxy, CloudNativePG and Elastic. Any other custom resource is returned unchanged, with a warning.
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
  - name: Place a pod and give its only container a limit
    ansible.builtin.debug:
      msg: "{{ pod | podspec.core.merge(defaults, component, ignore=['replicas']) }}"
    vars:
      pod:
        containers: [{name: app, image: app}]
        tolerations: [{key: own, operator: Exists}]
      defaults: {node_selector: pool=eda, tolerations: "eda:NoSchedule"}
      component: {replicas: 2, resources: {limits: {memory: 1Gi}}}
    # => containers: [{name: app, image: app, resources: {limits: {memory: 1Gi}}}]
    #    tolerations: [{key: own, operator: Exists}, {key: eda, operator: Exists, effect: NoSchedule}]
    #    nodeSelector: {pool: eda}

RETURN:
  _value:
    description: The input with the layers applied, in the same shape. Text gives a list, or a mapping if it holds one document.
    type: raw
