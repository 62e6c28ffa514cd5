"""What one address may store."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from pickwell.base.allowances import Allowance, Sources, allowances
from pickwell.base.context import open_context
from pickwell.base.errors import RateLimitError

HOURLY = Allowance("things", 24, days=1)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1.8e9, time=lambda: clock.now)
    monkeypatch.setattr("pickwell.base.allowances.time", clock)
    return clock


def wait_after(context, address, amount=1):
    """0 if the amount was granted."""
    source = address and context.get(Sources).of(address)
    try:
        with context.database.write() as connection:
            HOURLY.spend(connection, source, amount)
    except RateLimitError as error:
        return error.details["retry_after"]
    return 0


def test_an_allowance_comes_back_steadily_and_a_refusal_costs_nothing(context, clock):
    assert [wait_after(context, "192.0.2.1", amount) for amount in (20, 6, 4, 1)] == [0, 7200, 0, 3600]
    assert wait_after(context, "192.0.2.2", 24) == wait_after(context, None, 1000) == 0
    clock.now += 3600
    assert [wait_after(context, "192.0.2.1") for _ in range(2)] == [0, 3600]
    clock.now += 10 * 24 * 3600
    assert [wait_after(context, "192.0.2.1", amount) for amount in (24, 1)] == [0, 3600]
    with context.database.read() as connection:
        assert connection.scalars(select(allowances.c.source)).all() == [context.get(Sources).of("192.0.2.1")]


@pytest.mark.usefixtures("clock")
def test_replicas_share_one_allowance_which_outlives_them(context, empty_settings):
    with open_context(settings=empty_settings) as replica, ThreadPoolExecutor(4) as threads:
        waits = list(threads.map(lambda process: wait_after(process, "192.0.2.1"), [context, replica] * 15))
    assert waits.count(0) == 24
    with open_context(settings=empty_settings) as restarted:
        assert wait_after(restarted, "192.0.2.1")


def test_an_ipv6_network_is_one_address(context):
    source = context.get(Sources).of
    assert source("2001:db8:0:100::1") == source("2001:DB8:0:1ff:a:b:c:d") != source("2001:db8:0:200::1")
    assert source("::ffff:192.0.2.1") == source("192.0.2.1") != source("::ffff:192.0.2.2")
