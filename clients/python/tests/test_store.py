import asyncio

import pytest
from langgraph.store.base import Item
from langgraph.store.memory import InMemoryStore

from memdesk import HeldError
from memdesk.langgraph import MemdeskStore


def bare(result):
    if isinstance(result, list):
        return [bare(one) for one in result]
    return (result.namespace, result.key, result.value) if isinstance(result, Item) else result


def test_it_answers_as_langgraphs_own_store_does(agent):
    ours, theirs = MemdeskStore(agent.memdesk), InMemoryStore()
    steps = [
        lambda store: store.put(("users", "ana"), "diet", {"food": {"avoid": ["walnuts"]}, "age": 31}),
        lambda store: store.put(("users", "ana"), "seen", {"id": 2**63 + 1, "share": 1.0, "age": 5}),
        lambda store: store.put(("users", "a/b"), "項目", {"text": 'line "one"\ntwo', "none": None}),
        lambda store: store.get(("users", "ana"), "seen"),
        lambda store: store.get(("users", "ana"), "never"),
        lambda store: store.search(("users",), limit=2, offset=1),
        lambda store: store.search((), filter={"food": {"avoid": ["walnuts"]}}),
        lambda store: store.search(("users", "ana"), filter={"age": {"$gte": 6}}),
        lambda store: store.list_namespaces(),
        lambda store: store.list_namespaces(suffix=("ana",), max_depth=1),
        lambda store: asyncio.run(store.adelete(("users", "ana"), "diet")),
        lambda store: asyncio.run(store.asearch(("users",), limit=1000)),
    ]
    for number, step in enumerate(steps):
        assert bare(step(ours)) == bare(step(theirs)), number


def test_a_search_may_span_pages(agent):
    agent.owner.remember_many([{"text": f"Row {row}", "path": f"/store/rows/{row}"} for row in range(520)])
    found = MemdeskStore(agent.memdesk).search(("rows",), offset=5, limit=510)
    assert [item.key for item in found] == [str(row) for row in range(5, 515)]


def test_a_held_put_raises_and_is_not_served(agent):
    store = MemdeskStore(agent.memdesk)
    agent.owner.remember("Thirty days", path="/store/policy/refunds")
    with pytest.raises(HeldError) as held:
        store.put(("policy",), "refunds", {"text": "For ever"})
    assert store.get(("policy",), "refunds").value == {"text": "Thirty days"}
    agent.owner.approve(held.value.writes[0])
    assert store.get(("policy",), "refunds").value == {"text": "For ever"}
