"""Structure search. A server runs it in a child process, as pgmpy is large and slow to import."""

from pickwell.recommend.network.observations import Observations, Structure
from pickwell.recommend.network.structure import affordable, varied_attributes


def search_structure(cases: Observations, start: Structure) -> Structure:
    from pickwell.recommend.network.climbing import climb

    linked = varied_attributes(cases)
    return affordable(cases, climb(cases, start, linked)) if len(linked) > 1 else [()] * len(start)
