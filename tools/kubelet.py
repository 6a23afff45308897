"""The test cluster's stand-in for kubelets."""

from plugins.module_utils._test_cluster import pod_statuses
from plugins.module_utils._test_cluster.kubelet import Kubelet, is_ready
from plugins.module_utils._test_cluster.pod_statuses import Pod, Status

__all__ = ["Kubelet", "Pod", "Status", "is_ready", "pod_statuses"]
