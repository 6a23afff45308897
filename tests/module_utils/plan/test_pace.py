import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._plan.pace import PACE_OPTIONS, read_pace

DEFAULTS = {name: option.get("default") for name, option in PACE_OPTIONS.items()}


@pytest.mark.parametrize("name", ["retries", "wait_timeout"])
def test_a_negative_count_is_refused(name):
    with pytest.raises(PodspecError, match=f"^workloads_{name} is -1; give 0 or more"):
        read_pace({**DEFAULTS, name: -1}, "workloads_")


@pytest.mark.parametrize(("serial", "size"), [(3, 3), ("25%", 2), (" 1.5% ", 1), ("100%", 10)])
def test_the_size_of_a_batch_of_ten_objects(serial, size):
    assert read_pace({**DEFAULTS, "serial": serial}, "").serial.batch_size(10) == size


@pytest.mark.parametrize(
    ("options", "soak", "waits"),
    [
        ({"wait": True}, 0, True),
        ({"serial": 1}, 10, True),
        ({"rollback": "all", "soak": ""}, 10, True),
        ({"serial": 1, "soak": 0}, 0, True),
        ({"soak": "2.5"}, 2.5, True),
        ({"soak": 0}, 0, False),
    ],
)
def test_the_soak_and_whether_it_implies_the_wait(options, soak, waits):
    pace = read_pace({**DEFAULTS, **options}, "")
    assert (pace.soak, pace.wait) == (soak, waits)


@pytest.mark.parametrize("soak", [-1, "10s", True, [1]])
def test_a_soak_that_is_no_number_of_seconds_is_refused(soak):
    with pytest.raises(PodspecError, match=r"^awx_soak is .*; give a number of seconds"):
        read_pace({**DEFAULTS, "soak": soak}, "awx_")
