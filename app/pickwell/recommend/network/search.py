"""Structure search with pgmpy. A server runs this module as a process of its own, to stay small and quick."""

import os
import pickle
import sys

from pickwell.recommend.network.observations import Observations, Structure
from pickwell.recommend.network.structure import affordable, varied_attributes


def search_structure(cases: Observations, start: Structure) -> Structure:
    from pickwell.recommend.network.climbing import climb

    linked = varied_attributes(cases)
    return affordable(cases, climb(cases, start, linked)) if len(linked) > 1 else [()] * len(start)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    pickle.dump(search_structure(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
