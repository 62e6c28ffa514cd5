import sys

import pytest

from harness.limits.cases import CASES
from harness.limits.rig import Rig
from pickwell.base import limits


@pytest.fixture(scope="module")
def rig(demo_sqlite, tmp_path_factory):
    with Rig(demo_sqlite, tmp_path_factory.mktemp("limits")) as rig:
        yield rig


def test_every_limit_has_a_case():
    assert {case.limit for case in CASES} == {name for name in vars(limits) if name.isupper()}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("case", CASES, ids=str)
def test_input_past_a_limit_is_refused_under_a_memory_cap(rig, case):
    rig.run(case)
