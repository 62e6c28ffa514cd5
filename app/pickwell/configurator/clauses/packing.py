"""Lays an encoding out in the arrays that `memory` describes."""

import mmap
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from pickwell.configurator.clauses import memory
from pickwell.configurator.clauses.bound import Relaxation
from pickwell.configurator.clauses.encoding import Clauses, Encoding
from pickwell.configurator.clauses.entries import prepare, restate
from pickwell.configurator.clauses.memory import LITERALS, Memory
from pickwell.configurator.constraints import Cause
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.kernels.native import Ints, link

PREPARING_WORK = 5_000_000
SPARE_VARIABLES = 20_000
SPARE_WORDS = 800_000
SPARE_TERMS = 500_000
MOST_DEPTH = 32

_FIRST_CLAUSE = 1


class Formula:
    """What threads share, and the memory from which each starts.

    With `switches`, the clauses of a cause apply only while a literal of its own is true.
    """

    def __init__(
        self, encoding: Encoding, costs: Sequence[Ints], attribute_count: int, switches: bool
    ) -> None:
        causes = encoding.scopes if switches else {}
        self.switches: dict[Cause | None, int] = {
            cause: 2 * variable for variable, cause in enumerate(causes, encoding.variable_count)
        }
        variables = encoding.variable_count + len(causes)
        sizes = [len(literals) for literals in encoding.literals]
        value_start, value_literal = np.cumsum([0, *sizes]), _flat(encoding.literals)
        least = np.array([row.min() for row in costs])
        surcharges = np.concatenate(costs) - np.repeat(least, sizes)
        # Only a true variable may cost anything.
        self._turned = np.zeros(variables, dtype=np.int64)
        self._turned[value_literal[(surcharges > 0) & (value_literal & 1 > 0)] >> 1] = 1
        value_literal = self._turn(value_literal)
        price = np.zeros(variables, dtype=np.int64)
        np.add.at(price, value_literal >> 1, surcharges)

        clauses = [
            [*clause, self.switches[cause] ^ 1] if cause in self.switches else clause
            for clause, cause in zip(encoding.clauses, encoding.causes, strict=True)
        ]
        facts = self._turn(_flat([clause for clause in clauses if len(clause) == 1]))
        pairs = self._turn(_flat([clause for clause in clauses if len(clause) == 2])).reshape(-1, 2)
        relaxed = [] if switches else clauses
        literals = self._turn(_flat(relaxed))
        self.relaxation = Relaxation(literals, _sizes(relaxed), price)
        most = 6 * variables + len(literals) // 2 + SPARE_VARIABLES
        premises = pairs.ravel() ^ 1
        words = self._words([clause for clause in clauses if len(clause) > 2])
        terms = [sorted(total.weights.items(), key=lambda term: -term[1]) for total in encoding.sums]
        term_literal, term_weight = _flat([(0, 0), *chain(*terms)]).reshape(-1, 2).T

        self._shared: dict[str, Any] = {
            "choice_count": len(sizes),
            "attribute_count": attribute_count,
            "value_start": value_start,
            "value_literal": value_literal,
            "own_variables": variables,
            "least_cost": int(least.sum()),
            "mending_cost": 2 + int(2 * price.sum(dtype=np.float64) / max(1, np.count_nonzero(price))),
            "implied_start": np.append(0, np.bincount(premises, minlength=2 * most).cumsum()),
            "implied": pairs[:, ::-1].ravel()[np.argsort(premises, kind="stable")],
            "most_variables": most,
            "most_words": len(words) + 4 * most + SPARE_WORDS,
            "most_terms": len(term_literal) + 2 * len(literals) + 16 * variables + SPARE_TERMS,
        }
        self._lengths = _lengths(self._shared, len(terms))
        now = np.zeros(memory.COUNTERS, dtype=np.int64)
        now[[memory.WORDS, memory.VARIABLES, memory.SUMS, memory.FLOOR]] = (
            len(words),
            variables,
            1,
            least.sum(),
        )
        now[memory.DIRTY] = 2 * variables
        self._start: dict[str, Any] = {
            "now": now,
            "clauses": words,
            "term_start": [0, 1],
            "term_literal": self._turn(term_literal),
            "term_weight": term_weight,
            "phase": 2 * np.arange(variables) + 1,
            "dirty": np.arange(2 * variables),
            "is_dirty": np.ones(2 * variables),
            "price": price,
            "weight": price,
            "bump": [1],
        }
        link()
        first = self.new_memory()
        bounds = np.array([total.bound for total in encoding.sums], dtype=np.int64)
        sum_sizes = _sizes(terms)
        prepare(
            first,
            _FIRST_CLAUSE,
            sum_sizes,
            bounds,
            np.append(memory.TRUE, facts),
            Deadline(PREPARING_WORK).words,
        )
        if bound := self.relaxation.bound(facts):
            restate(first, *bound, Deadline(PREPARING_WORK).words)
        first.lasting_scopes[0] = first.now[memory.DEPTH]
        self._start = {name: _trimmed(getattr(first, name)) for name in self._lengths}

    def new_memory(self) -> Memory:
        # Most of it is room to spare. A mapping takes no real memory until it is written to.
        block = mmap.mmap(-1, 8 * sum(self._lengths.values()), access=mmap.ACCESS_COPY)
        words, arrays = np.frombuffer(block, dtype=np.int64), {}
        for name, length in self._lengths.items():
            arrays[name], words = words[:length], words[length:]
            if name in ("activity", "bump"):
                arrays[name] = arrays[name].view(np.float64)
            start = self._start.get(name, ())
            arrays[name][: len(start)] = start
        return Memory(self._shared | arrays)

    def _turn(self, literals: Ints) -> Ints:
        return np.asarray(literals ^ self._turned[literals >> 1])

    def _words(self, clauses: Clauses) -> Ints:
        sizes = _sizes(clauses)
        starts = _FIRST_CLAUSE + np.append(0, np.cumsum(sizes + LITERALS))
        words = np.zeros(starts[-1], dtype=np.int64)
        words[starts[:-1] + memory.SIZE] = sizes
        headers = _FIRST_CLAUSE + LITERALS * np.repeat(np.arange(1, len(sizes) + 1), sizes)
        words[headers + np.arange(len(headers))] = self._turn(_flat(clauses))
        return words


def _flat(rows: Sequence[Sequence[int]]) -> Ints:
    return np.fromiter(chain.from_iterable(rows), dtype=np.int64)


def _sizes(rows: Sequence[Sequence[object]]) -> Ints:
    return np.array([len(row) for row in rows], dtype=np.int64)


def _trimmed(array: Ints) -> Ints:
    return array[: np.flatnonzero(array).max(initial=-1) + 1].copy()


def _lengths(shared: dict[str, Any], sum_count: int) -> dict[str, int]:
    variables = shared["most_variables"]
    lengths = {
        ("now",): memory.COUNTERS,
        ("frames",): MOST_DEPTH * (memory.SCOPED + variables),
        ("clauses",): shared["most_words"],
        ("watches", "supported", "uses", "truth", "dirty", "is_dirty", "seen", "proven"): 2 * variables,
        ("level_start",): 2 * variables,
        ("term_start", "slack", "phase_slack"): sum_count + variables + 2,
        ("term_literal", "term_weight", "term_sum", "next_use"): shared["most_terms"],
        ("trail", "level", "position", "reason", "phase", "best", "base", "activity"): variables,
        ("price", "weight", "counted", "counter_weight", "causes", "learnt", "assumed", "core"): variables,
        ("put_aside", "members"): variables,
        ("bump", "lasting_scopes"): 1,
        ("recent",): memory.RECENT,
        ("barred",): len(shared["value_literal"]) + 1,
        ("choices",): shared["choice_count"],
    }
    return {name: length for names, length in lengths.items() for name in names}
