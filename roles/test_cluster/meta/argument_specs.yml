---
argument_specs:
  main:
    short_description: Run a real Kubernetes control plane on loopback, for tests
    description:
      - Starts etcd, the API server, the scheduler and the controllers, which run until the state is V(absent).
      - No container runs. Pods that get a node are reported as ready, a Job's pods succeed, and claims are bound.
      - Sets C(test_cluster_kubeconfig) to the path of the cluster's kubeconfig, which only you can read.
    author: The podspec.core contributors
    options:
      test_cluster_state:
        description:
          - V(present) starts the cluster. V(absent) ends its processes and removes its files.
        type: str
        choices: [present, absent]
        default: present
      test_cluster_dir:
        description: Where the cluster keeps its files. Each directory is one cluster.
        type: path
        default: ~/.cache/podspec.core/test_cluster
      test_cluster_nodes:
        description:
          - A list of the nodes. Each has a C(name), and may have C(labels), C(taints) such as
            V(dedicated=db:NoSchedule), C(cpu) (8 by default) and C(memory) (32Gi by default).
        type: raw
        default: [{name: node-1}, {name: node-2}, {name: node-3}]
      test_cluster_bin_dir:
        description:
          - A directory with C(etcd), C(kube-apiserver), C(kube-scheduler) and C(kube-controller-manager).
          - Without it, C(micromamba) installs them from conda-forge into C(~/.cache/podspec.core), once.
        type: path
        default: ""
