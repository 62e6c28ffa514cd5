import pytest

from pickwell.catalog.model import Attribute, Product, Quantity, Rule, Value
from pickwell.configurator.configurator import Configurator
from pickwell.genesis import seeding
from tests.genesis.desks import desk


def test_the_work_can_be_stopped_before_the_trial_sample_is_complete(monkeypatch):
    samples, sample = [], seeding.sample_profiles
    monkeypatch.setattr(seeding, "sample_profiles", lambda *given: samples.append(sample(*given)))

    def stop(_share):
        raise InterruptedError

    product = desk('[nodes.use]\nstates = ["home", "work"]\nweights = [3, 1]\n')
    with pytest.raises(InterruptedError):
        seeding.profiles_for(Configurator(product), 100, 0, stop)
    assert not samples


@pytest.mark.parametrize(("needed", "fewest_units"), [(64, 1), (128, 2)])
def test_the_few_parts_of_a_long_list_that_fit_are_found_singly_or_in_pairs(needed, fewest_units):
    kits = tuple(
        Value(f"kit{at}", f"Kit {at}", 10 + at, {"gb": 64 if at >= 1_198 else 8}) for at in range(1_200)
    )
    memory = Attribute("memory", "Memory", "Parts", kits, "memory", quantity=Quantity(1, 2))
    rule = Rule("enough", f"sum(memory.gb) >= {needed}", "Too little.")
    configurator = Configurator(Product("PC", (memory,), rules=(rule,)))
    builds = seeding.profiles_for(configurator, 60, 0).tolist()
    held = [configurator.variables.units(0, build) for build in builds]
    assert len(held) == 60
    assert {kit for units in held for kit in units} == {1_198, 1_199}
    assert min(sum(units.values()) for units in held) == fewest_units
