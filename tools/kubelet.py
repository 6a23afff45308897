"""The test cluster's stand-in for kubelets."""

from plugins.module_utils._test_cluster.kubelet import Kubelet, Pod, is_ready

__all__ = ["Kubelet", "Pod", "is_ready"]
