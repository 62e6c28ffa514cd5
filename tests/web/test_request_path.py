"""Replicas scale only if the busy routes leave the database alone."""

import traceback

from sqlalchemy import event

from harness.server import ADMIN
from harness.small_shop import GAMES, publish_small_shop

ALGORITHMS = ["auto", "weighted_majority_voter", "naive_bayes_voter", "most_popular_choice"]


def test_configurator_and_recommender_requests_make_no_query(client, tmp_path):
    context = client.app.state.context
    publish_small_shop(context, tmp_path)
    order = client.post("/orders", json={"product": "small", "selections": GAMES}, headers=ADMIN).json()
    queries = []

    @event.listens_for(context.database.engine, "before_cursor_execute")
    def note(_connection, _cursor, statement, *_):
        # Background threads, such as the one that polls for changes, have no route on their stack.
        if any(
            frame.f_globals.get("__name__", "").startswith("pickwell.web")
            for frame, _ in traceback.walk_stack(None)
        ):
            queries.append(statement)

    for product, keep in (("pc", {"computer_type": "games"}), ("small", {"cpu": "fast"})):
        asked = {"product": product, "selections": keep}
        requests = [
            ("/configurator/check", asked | {"budget": 200_000}),
            ("/configurator/repair", {"product": product, "keep": keep}),
            *(("/configurator/complete", asked | {"goal": goal}) for goal in ("cheapest", "popular")),
            *(
                ("/recommend/values", asked | {"algorithm": name})
                for name in [*ALGORITHMS, "bayesian_network"]
            ),
            *(("/recommend/configurations", asked | {"algorithm": name}) for name in ALGORITHMS),
        ]
        for path, body in requests:
            assert client.post(path, json=body, headers=ADMIN).status_code == 200, path
        for path in (f"/products/{product}", f"/products/{product}/attributes/cpu", f"/?product={product}"):
            assert client.get(path).status_code == 200, path
    assert queries == []
    client.get(f"/orders/{order['id']}")
    assert queries, "the listener has to notice a route that does query"
