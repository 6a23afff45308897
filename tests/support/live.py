"""A stored workload, as it is now."""

import random
from base64 import b64encode

from ansible_collections.podspec.core.plugins.module_utils._objects.kinds import pod_template

RECORD = "podspec.core/undo"


class Live:
    def __init__(self, kube, manifest):
        self.kube, self.manifest = kube, manifest
        self.original = pod_template(kube.create(manifest))

    template = property(lambda self: pod_template(self.kube.get(self.manifest)))
    spec = property(lambda self: self.template["spec"])
    record = property(lambda self: self.kube.get(self.manifest)["metadata"].get("annotations", {}).get(RECORD))

    def is_observed(self):
        stored = self.kube.get(self.manifest)
        return stored["status"].get("observedGeneration") == stored["metadata"]["generation"]

    def edit(self, op, path, value=None):
        self.kube.patch(self.manifest, [{"op": op, "path": f"/spec/template/spec/{path}", "value": value}])

    def set_record(self, text):
        self.kube.patch(self.manifest, {"metadata": {"annotations": {RECORD: text}}})


def noise(length):
    """Text that does not compress."""
    return b64encode(random.Random(0).randbytes(length)).decode()[:length]
