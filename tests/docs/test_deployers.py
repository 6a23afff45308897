"""The how-tos for Argo CD and Flux, as they stand on the page. kubectl stands in for both."""

import json

import pytest
import yaml

from tests.support.checkouts import built, pod_of, write_files, written
from tests.support.docs import code_blocks
from tests.support.kubectl import kubectl
from tools.objects import POOL_KEY, POOL_VALUE, workload

WRITES = {
    "argo-cd": ["--field-manager=argocd-controller"],
    "flux": ["--field-manager=kustomize-controller", "--server-side", "--force-conflicts"],
}


@pytest.mark.parametrize("page", WRITES)
@pytest.mark.parametrize("is_overlay", [False, True])
def test_patch_now_and_commit_later(apply, cluster, kube, namespace, tmp_path, kustomize, page, is_overlay):
    text = "".join(code_blocks(f"docs/how-to/{page}.md"))
    text = text.replace("pool=dedicated:", f"{POOL_KEY}={POOL_VALUE}:").replace(
        "namespace: shop", f"namespace: {namespace}"
    )
    commit, patch = (next(options for key, options in task.items() if key != "name") for task in yaml.safe_load(text))
    web = json.loads(json.dumps(workload("Deployment", "web", namespace, replicas=0)))
    folder = tmp_path / commit.pop("path")
    write_files(
        folder, {"web.yaml": web, **({"kustomization.yaml": {"resources": ["web.yaml"]}} if is_overlay else {})}
    )

    def deploy():
        manifest = built(folder)["web"] if is_overlay else yaml.safe_load((folder / "web.yaml").read_text())
        kubectl(cluster, "apply", *WRITES[page], "-f", "-", stdin=manifest)
        return kube.get(web)

    original = deploy()
    apply(**patch, preflight="fail")
    patched = kube.get(web)
    assert pod_of(patched)["nodeSelector"] == {"pool": "dedicated"}

    assert written(folder, cluster.kubeconfig, **commit).actions == {"web": "changed"}
    assert deploy()["spec"] == patched["spec"]
    apply(**patch, state="kept")
    assert kube.get(web)["spec"] == patched["spec"]

    # The fields are the deployer's now, so they go when they leave git.
    write_files(
        folder, {"web.yaml": web, **({"kustomization.yaml": {"resources": ["web.yaml"]}} if is_overlay else {})}
    )
    assert deploy()["spec"] == original["spec"]
