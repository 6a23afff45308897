---
DOCUMENTATION:
  name: merge
  short_description: Apply layers to a pod spec, a workload or manifests
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Applies pod settings by what each field means. Tolerations add up, required node affinity gets stricter, and
      containers, volumes and variables are found by name.
    - In a list of manifests, kinds that hold no pods pass through.
    - It knows the custom resources AWX, EDA and Galaxy, CloudNativePG's and Elastic's, any with a pod template at C(spec.template),
      and any whose CRD is among the manifests or in O(crds). It warns of the others.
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
    description: The target with the layers applied, in the same shape. Text gives a list, or a mapping if it holds one document.
    type: raw
