from harness import crashes
from harness.small_shop import publish_small_shop
from pickwell.base.context import open_context


def test_kill_9_loses_no_acknowledged_order_and_leaves_nothing_half_applied(demo_settings, tmp_path):
    with open_context(settings=demo_settings) as context:
        publish_small_shop(context, tmp_path / "small")
    assert crashes.kill_during_orders(demo_settings, orders=10) >= 10
    # Each dies with some of its statements done and some not.
    assert not crashes.kill_product_import(demo_settings, tmp_path / "small", writes=3)
    assert not crashes.kill_sales_import(demo_settings, tmp_path, writes=3)
    assert not crashes.kill_reseed(demo_settings, tmp_path, writes=2)
