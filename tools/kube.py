"""The test cluster's own small client, which shares no code with the collection's."""

from plugins.module_utils._test_cluster.client import Kube, KubeError, eventually

__all__ = ["Kube", "KubeError", "eventually"]
