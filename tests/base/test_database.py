import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from harness.databases import settings_for
from pickwell.base.context import Service, mark_seeded, open_context, seeded_services
from pickwell.base.errors import ConflictError, InvalidInputError, UnavailableError
from pickwell.shop.services import whole_schema


def test_migrations_build_the_tables_that_the_code_uses(context):
    with context.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), whole_schema()) == []


def test_a_database_from_a_newer_release_is_refused(context):
    with context.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer Pickwell"), open_context(settings=context.settings):
        pass


def test_a_failed_write_leaves_nothing_and_announces_nothing(context):
    heard = []
    context.changes.subscribe("", heard.append)
    with pytest.raises(ZeroDivisionError), context.database.write() as connection:
        mark_seeded(connection, "half")
        context.changes.announce(connection, "topic")
        raise ZeroDivisionError
    context.changes.poll()
    with context.database.read() as connection:
        assert (seeded_services(connection), heard) == (set(), [])


def test_a_read_sees_one_moment(context):
    with context.database.read() as reading:
        seeded_services(reading)
        with context.database.write() as writing:
            mark_seeded(writing, "later")
        assert seeded_services(reading) == set()


def test_a_change_arrives_here_at_once_and_elsewhere_on_the_next_poll(context):
    here, there = [], []
    with open_context(settings=context.settings) as other:
        context.changes.subscribe("product:", here.append)
        other.changes.subscribe("product:", there.append)
        with context.database.write() as connection:
            context.changes.announce(connection, "product:pc")
            context.changes.announce(connection, "movies")
        assert (here, there) == (["product:pc"], [])
        for process in (context, other, other):
            process.changes.poll()
    assert here == there == ["product:pc"]


def test_a_subscriber_that_fails_is_called_again(context):
    calls = []

    def fail_once(topic):
        calls.append(topic)
        if len(calls) == 1:
            raise RuntimeError

    context.changes.subscribe("topic", fail_once)
    with context.database.write() as connection:
        context.changes.announce(connection, "topic")
    context.changes.poll()
    context.changes.poll()
    assert calls == ["topic", "topic"]


def test_a_slow_topic_does_not_hold_up_another(context):
    began, other_arrived, waits = threading.Event(), threading.Event(), []
    context.changes.subscribe("slow", lambda _: waits.append((began.set(), other_arrived.wait(30))))
    context.changes.subscribe("quick", lambda _: other_arrived.set())
    with open_context(settings=context.settings) as writer, context.running():
        for topic, sign in (("slow", began), ("quick", other_arrived)):
            with writer.database.write() as connection:
                writer.changes.announce(connection, topic)
            sign.wait(30)
    assert waits == [(None, True)]


def test_concurrent_writers_get_each_number_once(context):
    def announce(_):
        with context.database.write() as connection:
            return context.changes.announce(connection, "topic")

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(announce, range(40))) == list(range(1, 41))


def test_a_lock_excludes_others_until_it_is_released(context):
    with open_context(settings=context.settings) as other:
        with context.database.lock("job") as first, other.database.lock("job", wait=False) as second:
            assert (first, second) == (True, False)
        with other.database.lock("job", wait=False) as third:
            assert third


def test_racing_starts_migrate_and_seed_once(unmigrated_settings):
    seedings = []

    class Demo(Service):
        seeded_as = "Demo"

        def seed(self):
            seedings.append(self)

    def start(_):
        with open_context(Demo, settings=unmigrated_settings):
            pass

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, range(4)))
    assert len(seedings) == 1


def test_a_url_of_another_database_is_refused_without_its_password(tmp_path):
    settings = settings_for(tmp_path, "mysql://shop:secret@127.0.0.1/shop")
    with pytest.raises(InvalidInputError, match="postgresql://") as raised, open_context(settings=settings):
        pass
    assert "secret" not in raised.value.message


def test_a_damaged_file_is_named_as_the_cause(tmp_path):
    (tmp_path / "pickwell.sqlite3").write_text("not a database " * 100)
    with (
        pytest.raises(UnavailableError, match="not a database"),
        open_context(settings=settings_for(tmp_path)),
    ):
        pass
