---
argument_specs:
  main:
    short_description: Run a real Kubernetes control plane on loopback, for tests
    description:
      - Starts etcd, the API server, the scheduler and the controllers, which run until the state is C(absent).
      - No container runs. Pods that get a node are reported as ready, a Job's pods succeed, and claims bind.
      - Sets C(test_cluster_kubeconfig) to the path of the cluster's credential, which only its owner can read.
    author: The podspec.core contributors
    options:
      test_cluster_state:
        description: C(absent) ends the cluster's processes and removes its files.
        type: str
        choices: [present, absent]
        default: present
      test_cluster_dir:
        description: Where the cluster keeps its files. Each directory is one cluster.
        type: path
        default: ~/.cache/podspec.core/test_cluster
      test_cluster_nodes:
        description:
          - A list. Each entry has a C(name), and optionally C(labels), C(taints), C(cpu) (8) and C(memory) (32Gi).
          - Labels and taints take the short forms of a layer, such as C(dedicated=db:NoSchedule).
        type: raw
        default: [{name: node-1}, {name: node-2}, {name: node-3}]
      test_cluster_bin_dir:
        description:
          - A directory with C(etcd), C(kube-apiserver), C(kube-scheduler) and C(kube-controller-manager).
          - Without it, C(micromamba) installs them from conda-forge into C(~/.cache/podspec.core), once.
        type: path
        default: ""
