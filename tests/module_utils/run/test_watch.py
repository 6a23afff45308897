"""The decisions of a wait, on a clock of its own."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._objects.reference import ObjectRef
from ansible_collections.podspec.core.plugins.module_utils._rollouts.expectation import Expectation
from ansible_collections.podspec.core.plugins.module_utils._rollouts.observation import Observation, PodHealth
from ansible_collections.podspec.core.plugins.module_utils._rollouts.progress import Awaited, Progress
from ansible_collections.podspec.core.plugins.module_utils._rollouts.troubles import Trouble
from ansible_collections.podspec.core.plugins.module_utils._run.watch import Limits, Look, Watch, next_watch

AWAITED = Awaited("apps/v1", Expectation(ObjectRef("apps", "Deployment", "shop", "web")))
LONG_AGO = "2020-01-01T00:00:00Z"
ROLLING = Observation(Progress("0 of 1"))
CRASHING = Observation(Progress("0 of 1", Trouble("it crashes", 15)))
REFUSED = Observation(Progress("0 of 1", Trouble("over quota", 3), is_refusal=True))
UNREADY = Observation(Progress("0 of 1"), {"a": PodHealth("pod a", 0, None, "pod a is not ready")})


def ready(uids, restarts=0, since=LONG_AGO):
    return Observation(Progress(moved_uids=list(uids)), {uid: PodHealth(f"pod {uid}", restarts, since) for uid in uids})


def watches(observations, has_rolled=True, crowded_until=-1):
    watch, history = Watch(AWAITED, has_rolled), []
    for second, observation in observations.items():
        watch = next_watch(watch, Look(observation, second, second, second <= crowded_until), Limits(0, 60, 10))
        history.append(watch)
    return history


def phases(observations, **options):
    return " ".join(watch.phase.name.lower() for watch in watches(observations, **options))


@pytest.mark.parametrize(
    ("observations", "expected"),
    [
        ({0: ROLLING, 59: ready("a"), 68: ready("a"), 69: ready("a")}, "rolling soaking soaking done"),
        ({0: ready("")}, "done"),
        ({0: ready("a"), 5: UNREADY}, "soaking failed"),
        ({0: ready("a"), 5: ready("a", since="2020-01-01T00:00:04Z")}, "soaking failed"),
        ({0: ready("ab"), 10: ready("a")}, "soaking done"),
        ({0: ready("a"), 9: ready("b"), 10: ready("b"), 19: ready("b")}, "soaking soaking soaking done"),
        ({55: ready("a"), 61: ready("b")}, "soaking failed"),
        ({0: ready("a"), 10: ready("a"), 20: UNREADY, 21: ready("a")}, "soaking done rolling done"),
        ({0: ready("a"), 10: ready("a"), 20: ready("a", restarts=1)}, "soaking done failed"),
        ({0: CRASHING, 14: ROLLING, 15: CRASHING}, "rolling rolling failed"),
        ({0: CRASHING, 14: Observation(Progress("1 of 2")), 15: CRASHING}, "rolling rolling rolling"),
        ({0: REFUSED, 4: REFUSED}, "rolling failed"),
    ],
)
def test_the_phases_of_a_rollout(observations, expected):
    assert phases(observations) == expected


def test_a_refusal_gets_as_long_again_as_other_rollouts_have_held_the_quota():
    assert phases(dict.fromkeys((0, 20, 40, 41), REFUSED), crowded_until=20) == "rolling rolling rolling failed"


def test_the_old_pods_of_an_unchanged_object_are_not_soaked():
    assert phases({0: ready("a")}, has_rolled=False) == "done"
    assert phases({0: ready("a", since="2999-01-01T00:00:00Z")}, has_rolled=False) == "soaking"


def test_a_time_out_names_a_cause_that_the_last_look_no_longer_shows():
    refused = Observation(Progress("0 of 1", Trouble("pod a was refused")))
    problem = watches({1: refused, 60: ROLLING})[-1].problem
    assert problem == "its rollout did not finish in 60 s: 0 of 1; earlier, pod a was refused"


def test_a_second_run_gives_an_operator_time_to_create_the_pods_that_it_has_deleted():
    no_pods = Observation(Progress(has_no_workload=True))
    assert phases({0: no_pods, 9: no_pods, 10: no_pods}, has_rolled=False) == "rolling rolling done"
    assert phases({0: no_pods}) == "done"
