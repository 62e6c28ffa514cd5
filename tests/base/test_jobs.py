import threading
from queue import SimpleQueue

from pickwell.base import jobs
from pickwell.base.context import Service
from pickwell.base.jobs import Job


def test_one_job_runs_at_a_time_across_workers(context):
    entered, release, rounds = threading.Event(), threading.Event(), []

    def slow(_):
        entered.set()
        release.wait(60)

    first, second = Job(context.database, "poller", slow), Job(context.database, "poller", rounds.append)
    first.start()
    entered.wait(60)
    second._round()
    assert rounds == []
    first.stop()
    release.set()
    first.join()
    second._round()
    assert len(rounds) == 1


def test_work_is_repeated_after_a_failure_when_it_is_due_and_on_a_change(context, monkeypatch):
    monkeypatch.setattr(jobs, "FAILED_SECONDS", 0)
    rounds, outcomes = SimpleQueue(), ["changed", "due", "retried", "fails"]

    def send(now):
        rounds.put(outcome := outcomes.pop())
        if outcome == "fails":
            raise ConnectionError
        return now if outcome == "retried" else None

    class Post(Service):
        def start(self):
            self.repeat("post", send, "letters")

    with context.running(Post):
        assert [rounds.get(timeout=20) for _ in range(3)] == ["fails", "retried", "due"]
        with context.database.write() as connection:
            context.changes.announce(connection, "letters")
        assert rounds.get(timeout=20) == "changed"
    assert "post" not in [thread.name for thread in threading.enumerate()]
