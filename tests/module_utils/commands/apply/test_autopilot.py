from tools.objects import workload


def test_the_workloads_role_sizes_once_and_takes_it_back(apply, kube, namespace):
    own = {"requests": {"cpu": "50m", "memory": "32Mi"}, "limits": {"cpu": "1500m", "memory": "960Mi"}}
    containers = [{"name": "app", "image": "app:1", "resources": own}]
    web = kube.create(workload("Deployment", "web", namespace, replicas=0, containers=containers))

    def run(settings):
        action = apply(settings, defaults={"autopilot": True}, preflight="fail").actions["web"]
        return action, kube.get(web)["spec"]["template"]["spec"]["containers"][0]["resources"]

    smaller = {"resources": {"limits": {"cpu": "100m"}}}
    sized = {side: {"cpu": "250m", "memory": "960Mi"} for side in own}
    assert [run(smaller), run(smaller)] == [("changed", sized), ("unchanged", sized)]
    assert run({"autopilot": False})[1] == own
