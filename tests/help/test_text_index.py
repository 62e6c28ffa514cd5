import math

import pytest

from pickwell.help.text_index import SATURATION, Field, TextIndex


def test_scores_follow_the_bm25f_formula():
    titles = Field([["a"], ["b"], ["c"]], weight=4, length_penalty=0.5)
    bodies = Field([["a", "b"], ["a", "a", "c", "c"], []], weight=1, length_penalty=0.5)
    rarity = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    frequencies = [4 + 1 / (0.5 + 0.5 * 2 / 2), 2 / (0.5 + 0.5 * 4 / 2), 0]
    expected = [2 * rarity * frequency / (SATURATION + frequency) for frequency in frequencies]
    assert TextIndex([titles, bodies]).scores({"a": 2, "unknown": 1}) == pytest.approx(expected)
