#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: manifests
short_description: Write pod settings into the files that Argo CD, Flux or kustomize reads
version_added: 2.0.0
description:
  - Merges pod settings into a checkout, so that they last when a deployer writes the workloads again. It takes the
    same layers and components as M(podspec.core.apply), and makes the same check, called the I(preflight).
  - A folder with a kustomization gets one generated file for each owner. Plain manifests are edited in place. A Flux
    HelmRelease gets a post-renderer, which is made from the workloads of the live release.
  - Before a file is replaced, the path is read or rendered with the new files, and the result must be the merge and
    nothing else. If it is not, or if the preflight stops the task, every file stays as it was.
  - It never writes to the cluster, and never runs git.
  - The playbook C(podspec.core.manifests) takes each option as a variable with the prefix C(manifests_).
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - podspec.core.layer
  - podspec.core.components
  - podspec.core.preflight
  - kubernetes.core.k8s_auth_options
options:
  path:
    description:
      - A folder with a kustomization, or a file or folder of plain manifests, on the task's host.
      - Give the folder that the deployer reads for this cluster. Nothing outside it is written.
    type: path
    required: true
  namespace:
    description:
      - The namespaces to select in. Without it, the task selects among all that the path holds.
      - If it is one name, it is also the namespace of the manifests that name none.
    type: raw
  ignore:
    description: Keys to skip in every layer, such as C(replicas) in a block from an operator's custom resource.
    type: list
    elements: str
  state:
    description:
      - V(present) writes this owner's settings. In a kustomization or a HelmRelease they replace all its earlier ones.
      - V(absent) removes this owner's generated file and post-renderers, whatever the components are. For plain
        manifests it is an error, since only git knows their former values.
    type: str
    choices: [present, absent]
    default: present
  owner:
    description:
      - The name of the generated file or post-renderer. Give each job its own, so that jobs can share a path.
      - If it is unset, the owner is V(default), and the task stops rather than take back an unrelated task's settings.
      - With O(state=absent), V(*) means every owner.
    type: str
  preflight:
    description:
      - Which findings stop the task before it writes.
      - V(fail) stops it for harm, such as pods that fit no node.
      - V(strict) also stops it if some replicas would not move, or could not be checked.
      - V(warn) only prints the findings.
      - V(skip) turns the check off. Then only a HelmRelease, C(on_nodes), C(pinned_to), and a C(namespace_selector)
        for namespaces that the path does not define need a cluster.
    type: str
    choices: [strict, fail, warn, skip]
    default: fail
  snapshot:
    description: A file from M(podspec.core.snapshot), to check against in place of the live cluster.
    type: path
  flux_substitutes:
    description:
      - Whether the Flux Kustomization that builds the path has C(postBuild) variables. If so, a dollar sign that Flux
        would replace in the settings is doubled.
      - If it is unset, the Kustomization is looked for in the cluster and in the checkout.
    type: bool
  report:
    description:
      - A path that ends in C(.html) or C(.md), on the task's host. It gets the rows, the findings and the diffs.
      - It is written in check mode and when the task fails too. The Markdown fits in a comment on a pull request.
    type: path
  request_timeout:
    description: Seconds for each request to the API server, with its retries.
    type: int
    default: 90
notes:
  - Without O(components), O(defaults) go to the workloads that a component with C(all) would select.
  - A component cannot have a C(definition) here, and C(owned) has no effect. With C(kind) set to V(HelmRelease), a
    component or an exclusion means the workloads of that release.
attributes:
  check_mode: {description: Says which files are missing or stale., support: full}
  diff_mode: {description: Shows the changed fields without env values and command lines., support: full}
requirements:
  - kubernetes
  - PyYAML
  - kustomize 5 or kubectl, for a kustomization or a HelmRelease
seealso:
  - module: podspec.core.apply
  - module: podspec.core.placement_info
"""

EXAMPLES = r"""
- name: Move an overlay's workloads to a tainted pool
  podspec.core.manifests:
    path: overlays/prod
    owner: dedicated-pool
    defaults:
      node_selector: {system/dedicated: my-node-group}
      tolerations: ["system/dedicated=my-node-group:NoSchedule"]
    components:
      - {name: web, settings: {resources: {limits: {memory: 1Gi}}}}

- name: Take the generated file out again
  podspec.core.manifests:
    path: overlays/prod
    owner: dedicated-pool
    state: absent
"""

RETURN = r"""
files:
  description: The files that were created, changed or deleted. In check mode, those that would be.
  returned: always
  type: list
  elements: str
workloads:
  description: A row for each object that is selected, or that loses this owner's settings.
  returned: always
  type: list
  elements: dict
  contains:
    api_version: {description: The object's API version., type: str}
    kind: {description: Its kind., type: str}
    namespace: {description: The namespace that it is deployed to., type: str}
    name: {description: Its name as the path renders it., type: str}
    file: {description: The file or the kustomization that it comes from., type: str}
    action:
      description: What the run does to the object that the deployer gets.
      type: str
      choices: [unchanged, changed, restored, failed, not_started]
    fields: {description: The fields that change., type: list, elements: str}
    taken_back: {description: The fields that lose an earlier setting of this owner., type: list, elements: str}
    deployer: {description: The HelmRelease that renders it if there is one., type: str}
    verdict: {description: The preflight's verdict if it judged the pods., type: str}
    nodes: {description: Every node that can take a pod., type: list, elements: str}
    findings: {description: What the preflight found as C(code) and C(message)., type: list, elements: dict}
    pools: {description: The node pools that would have to grow., type: list, elements: str}
    msg: {description: Why the preflight has stopped the task., type: str, returned: if it has}
table: {description: The rows and the files as the task prints them., type: list, elements: str, returned: always}
"""
