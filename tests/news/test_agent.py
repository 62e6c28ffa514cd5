from dataclasses import replace
from random import Random

import pytest

from harness.feeds import COCOA, COPPER
from pickwell.news.agents.agent import PAPER_POLICY, Agent, Feedback, MonitoredUser, Policy, Recommendation
from pickwell.news.agents.learners import LEARNERS, LIKED
from pickwell.news.agents.library import Library, terms_of
from pickwell.news.agents.neighbourhood import Neighbourhood, similarity

ON_TOPIC, OFF_TOPIC = 1, 4
DEFAULT = Policy(exploration=0)
PAPER = replace(PAPER_POLICY, exploration=0)


def memories(neighbours):
    return {peer: neighbours.documents(peer) for peer in neighbours.memories}


def cocoa_agent(policy, neighbours=(1, 2, 3), users=1):
    library = Library()
    library.add([terms_of(*story) for story in COCOA + COPPER])
    sent = []
    monitored = [MonitoredUser(LEARNERS[policy.learner](library)) for _ in range(users)]
    monitored[0].remember([0], LIKED)
    agent = Agent(0, monitored, policy, lambda *call: sent.append(call), Random(0))
    for peer in neighbours:
        agent.befriend(peer)
    return agent, sent


def test_a_like_goes_to_every_neighbour_with_one_more_hop_to_make():
    agent, sent = cocoa_agent(DEFAULT)
    agent.share(0, 0)
    assert sent == [(peer, Recommendation(0, 0, 0, 1)) for peer in (1, 2, 3)]


def test_a_recommendation_is_forwarded_whatever_the_user_thinks_until_its_time_is_up():
    agent, sent = cocoa_agent(DEFAULT)
    agent.receive(Recommendation(9, 9, 5, 0), 0)
    agent.receive(Recommendation(9, 9, OFF_TOPIC, 1), 0)
    assert sent == [(peer, Recommendation(0, 9, OFF_TOPIC, 0)) for peer in (1, 2, 3)]


@pytest.mark.parametrize(("policy", "receivers"), [(DEFAULT, [2, 3]), (PAPER, [1, 2, 3, 1, 2, 3])])
def test_only_the_paper_agent_echoes_and_repeats(policy, receivers):
    agent, sent = cocoa_agent(policy)
    agent.receive(Recommendation(1, 1, OFF_TOPIC, 1), 0)
    agent.receive(Recommendation(2, 2, OFF_TOPIC, 1), 0)
    assert [peer for peer, _ in sent] == receivers


def test_the_paper_agent_gives_feedback_on_a_prediction_and_the_default_on_a_like():
    paper, paper_sent = cocoa_agent(PAPER, ())
    default, default_sent = cocoa_agent(DEFAULT, ())
    for agent in (paper, default):
        agent.receive(Recommendation(7, 9, ON_TOPIC, 0), 0)
        agent.receive(Recommendation(7, 9, OFF_TOPIC, 0), 0)
    assert (paper_sent, default_sent) == ([(7, Feedback(0, ON_TOPIC))], [])
    default.share(ON_TOPIC, 1)
    assert default_sent == [(7, Feedback(0, ON_TOPIC))]


def test_feedback_is_remembered_of_neighbours_only():
    agent, _ = cocoa_agent(DEFAULT, [1])
    agent.receive(Feedback(1, 5), 0)
    agent.receive(Feedback(8, 5), 0)
    assert memories(agent.neighbours) == {1: {5}}


@pytest.mark.parametrize(
    ("exploration", "neighbours"), [(0, {8: {ON_TOPIC}}), (1, {8: {ON_TOPIC}, 9: {OFF_TOPIC}})]
)
def test_an_origin_is_adopted_for_relevance_or_by_exploration(exploration, neighbours):
    agent, _ = cocoa_agent(Policy(exploration=exploration), ())
    agent.receive(Recommendation(7, 8, ON_TOPIC, 0), 0)
    agent.receive(Recommendation(7, 9, OFF_TOPIC, 0), 0)
    agent.receive(Recommendation(7, 0, 2, 0), 0)
    assert memories(agent.neighbours) == neighbours


def test_one_agent_serves_all_its_users_without_a_message_while_the_offer_lasts():
    agent, sent = cocoa_agent(DEFAULT, (), users=2)
    agent.share(ON_TOPIC, 5)
    agent.share(OFF_TOPIC, 5)
    fan, newcomer = agent.users
    assert (list(agent.recommend(fan, 5)), agent.recommend(newcomer, 5), sent) == ([ON_TOPIC], {}, [])
    assert agent.recommend(fan, 6) == {}
    agent.expire(6)
    assert agent.recommend(fan, 0) == {}


def test_similarity_is_the_cosine_of_two_memories():
    assert similarity(0b1111, 0b1000) == 0.5
    assert similarity(0, 0b1) == 0


@pytest.mark.parametrize("seed", range(4))
def test_making_room_promotes_the_best_and_merges_the_two_most_alike(seed):
    neighbours = Neighbourhood(4, 3)
    for peer, memory in {1: {7}, 2: {1, 2}, 3: {5, 6}, 4: {4, 5, 6}, 5: {9}}.items():
        neighbours.add(peer, memory, [{1, 2, 3}], Random(seed))
    [merged] = set(neighbours.potential) - {1, 5}
    assert merged == (4 if Random(seed).random() <= 0.5 else 3)
    assert neighbours.good == [2]
    assert memories(neighbours) == {1: {7}, 2: {1, 2}, merged: {4, 5, 6}, 5: {9}}


@pytest.mark.parametrize(("size", "potential"), [(6, 4), (6, 6), (3, 2), (2, 1), (1, 1)])
def test_the_two_sets_stay_within_their_sizes(size, potential):
    neighbours, random = Neighbourhood(size, potential), Random(1)
    for _ in range(300):
        neighbours.add(random.randrange(20), [random.randrange(9)], [{1, 2}], random)
        neighbours.drop(random.randrange(60))
        assert len(neighbours.potential) <= potential
        assert len(neighbours.good) <= size - potential
        assert sorted(neighbours.good + neighbours.potential) == sorted(neighbours.memories)
