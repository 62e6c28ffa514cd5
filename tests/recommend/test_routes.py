import pytest
from pydantic import TypeAdapter

from pickwell.recommend.engine import ConfigurationsReply, ValuesReply
from pickwell.recommend.questions import ALGORITHMS

GAMES = {"computer_type": "games"}


def post(client, path, **body):
    reply = client.post(path, json=body)
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_values_are_the_valid_ones_of_the_open_attributes(client, algorithm):
    request = {"selections": GAMES, "budget": 120_000}
    reply = post(client, "/recommend/values", algorithm=algorithm, **request)
    assert (
        TypeAdapter(ValuesReply).validate_python(reply).model_dump(mode="json", exclude_unset=True) == reply
    )
    checked = post(client, "/configurator/check", **request)["attributes"]
    assert {id_: {found["value"] for found in values} for id_, values in reply["attributes"].items()} == {
        # For an optional quantity, the advice may also be to have no unit.
        id_: {*state["valid"], *["none"] * (id_ in ("second_drive", "monitor", "case_fan"))}
        for id_, state in checked.items()
        if id_ not in GAMES
    }


def test_a_limit_cuts_the_list_and_leaves_the_scores(client):
    whole = post(client, "/recommend/values", attributes=["cpu"])["attributes"]["cpu"]
    assert post(client, "/recommend/values", attributes=["cpu"], limit=2)["attributes"] == {"cpu": whole[:2]}
    assert whole[0]["evidence"]["artificial_share"] == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_builds_are_valid_within_budget_and_apart(client, algorithm):
    reply = post(
        client, "/recommend/configurations", selections=GAMES, budget=150_000, n=4, algorithm=algorithm
    )
    assert TypeAdapter(ConfigurationsReply).validate_python(reply).model_dump(mode="json") == reply
    builds = reply["configurations"]
    assert len(builds) == 4
    for position, build in enumerate(builds):
        checked = post(client, "/configurator/check", selections=build["selections"], budget=150_000)
        assert (checked["consistent"], checked["price"]) == (True, build["price"])
        assert build["selections"].items() >= GAMES.items()
        for other in builds[:position]:
            assert sum(value != other["selections"][id_] for id_, value in build["selections"].items()) >= 2


@pytest.mark.parametrize("path", ["/recommend/values", "/recommend/configurations"])
@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"product": "pcc"}, 404, "product"),
        ({"selections": {"computer_type": "game"}}, 422, "selections.computer_type"),
        ({"algorithm": "best"}, 422, "algorithm"),
        ({"k": 0}, 422, "k"),
        ({"budget": 1}, 409, "budget"),
        ({"selections": {"speakers": "none", "music": "play"}}, 409, "selections"),
        ({"selection": {}}, 422, "selection"),
    ],
)
def test_refusals_name_the_field(client, path, body, status, field):
    reply = client.post(path, json=body)
    assert (reply.status_code, reply.json()["field"]) == (status, field)
