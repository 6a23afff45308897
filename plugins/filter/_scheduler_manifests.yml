---
DOCUMENTATION:
  name: _scheduler_manifests
  short_description: Private to the scheduler role
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description: Builds the manifests of a second scheduler. It may change in any release.
  positional: version, namespace, image, replicas
  options:
    _input:
      description: A C(KubeSchedulerConfiguration).
      type: dict
      required: true
    version:
      description: The Kubernetes release.
      type: str
      required: true
    namespace:
      description: Where the scheduler runs.
      type: str
      required: true
    image:
      description: Replaces the release's own image.
      type: str
    replicas:
      description: The number of pods.
      type: int
      default: 1

RETURN:
  _value:
    description: The manifests, in the order in which to apply them.
    type: list
    elements: dict
