"""The kinds of object that a verdict may read. A snapshot must hold them to give the verdicts of a live cluster."""

from __future__ import annotations

HORIZONTAL_AUTOSCALER = "HorizontalPodAutoscaler"
SCALED_OBJECT = "ScaledObject.keda.sh"
VERTICAL_AUTOSCALER = "VerticalPodAutoscaler.autoscaling.k8s.io"

# Most verdicts look for these add-ons. Asking for one version of a group is cheaper than discovering every kind.
API_VERSIONS = {SCALED_OBJECT: "keda.sh/v1alpha1", VERTICAL_AUTOSCALER: "autoscaling.k8s.io/v1"}

KINDS_READ = (
    *("Node", "Pod", "Namespace", "LimitRange", "ResourceQuota", "PriorityClass", "RuntimeClass"),
    *("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob"),
    "DeploymentConfig",
    *("PersistentVolumeClaim", "PersistentVolume", "StorageClass", "CSINode", "CSIDriver", "CSIStorageCapacity"),
    *("PodDisruptionBudget", HORIZONTAL_AUTOSCALER, SCALED_OBJECT, VERTICAL_AUTOSCALER),
    "DeviceClass.resource.k8s.io",
    # The pools also read the ConfigMap kube-system/cluster-autoscaler-status, and the machine groups' templates.
    *("NodePool.karpenter.sh", "ComputeClass.cloud.google.com", "AllowlistedWorkload.auto.gke.io"),
    *("MachineDeployment.cluster.x-k8s.io", "MachineSet.cluster.x-k8s.io", "MachinePool.cluster.x-k8s.io"),
    *("MachineSet.machine.openshift.io", "ClusterAutoscaler.autoscaling.openshift.io"),
)
