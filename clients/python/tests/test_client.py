import asyncio
import inspect
import os
import subprocess
import sys
from datetime import datetime

import pytest
from conftest import ROOT
from scripted import dead_url

from memdesk import AsyncMemdesk, HeldError, Memdesk, MemdeskError


class Blocking:
    """Runs each of an `AsyncMemdesk`'s methods to its end, so that both clients take the same tests."""

    def __init__(self, runner, client):
        self._runner = runner
        self._client = client

    def __getattr__(self, name):
        return lambda *args, **options: self._runner.run(getattr(self._client, name)(*args, **options))


@pytest.fixture(params=["sync", "async"])
def clients(request, agent, runtime):
    if request.param == "sync":
        yield agent.memdesk.at(session="run"), agent.owner
        return
    with asyncio.Runner() as runner:
        pair = [
            AsyncMemdesk(**agent.options).at(session="run"),
            AsyncMemdesk(**runtime, space=agent.owner.space),
        ]
        yield [Blocking(runner, client) for client in pair]
        for client in pair:
            runner.run(client.close())


def test_a_memory_from_its_write_to_its_purge(clients):
    memdesk, owner = clients
    options = {
        "occurred_at": datetime(2026, 5, 1),
        "attributes": {"snake_case": None},
        "idempotency_key": "once",
    }
    first = memdesk.remember("Café in Zürich 用户", **options)
    assert memdesk.remember("Café in Zürich 用户", **options) == first
    assert memdesk.get(first["id"])["attributes"] == {"snake_case": None}

    [item] = memdesk.recall("cafe zurich")["items"]
    revised = memdesk.revise(item, text="Café in Bern")
    assert memdesk.restore(memdesk.archive(revised))["status"] == "active"
    with pytest.raises(MemdeskError, match="version") as stale:
        memdesk.revise(item, text="Café in Basel")
    assert stale.value.status == 409
    owner.pin(revised)
    assert "Bern" in memdesk.context(query="something else")["text"]
    owner.unpin(revised)

    assert owner.purge(owner.preview_purge({"ids": [item["id"]]})["plan"], "Asked for")["count"] == 1
    assert memdesk.recall("cafe")["items"] == []
    assert owner.verify()["ok"]


def test_a_held_write_is_a_typed_error(clients):
    memdesk, owner = clients
    texts = ["Wear gloves.", "Skip the mask."]
    with pytest.raises(HeldError, match="Held for review") as held:
        memdesk.remember_many(
            [{"text": "Kilns are hot."}, *({"text": text, "kind": "constraint"} for text in texts)]
        )
    _, gloves, mask = held.value.writes
    assert held.value.ids == [gloves["id"], mask["id"]]
    assert "gloves" not in memdesk.context()["text"]

    owner.approve(gloves)
    assert owner.reject(mask, reason="Unsafe")["status"] == "rejected"
    assert "Wear gloves." in memdesk.context()["text"]


def test_a_write_that_the_policy_refuses_is_no_success(clients, agent):
    agent.rule("refuse")
    with pytest.raises(MemdeskError) as refused:
        clients[0].remember("Kilns are hot.")
    assert refused.value.code == "refused"


def test_a_task_ends_in_an_episode(clients):
    memdesk, _ = clients
    task = memdesk.open_task("Fire the kiln")
    memdesk.record_turn("user", "Use shelf 7.")
    assert "shelf 7" in memdesk.context()["text"]
    assert memdesk.compact()["tokensBefore"] > 0
    episode = memdesk.finish_task(task["id"], outcome="success")["episode"]
    assert memdesk.recall("kiln", kinds=["episode"])["items"][0]["id"] == episode["id"]
    assert memdesk.status()["caller"]["name"] == "tester"


def test_both_clients_have_the_same_methods():
    def methods(client):
        return {name: inspect.signature(method) for name, method in vars(client).items() if name[0] != "_"}

    assert methods(AsyncMemdesk) == methods(Memdesk)


def test_a_missing_runtime_or_token_names_the_remedy(monkeypatch):
    monkeypatch.delenv("MEMDESK_TOKEN", raising=False)
    with pytest.raises(ValueError, match="MEMDESK_TOKEN"):
        Memdesk()
    with dead_url() as url, pytest.raises(MemdeskError, match="memdesk serve") as down:
        Memdesk(url=url, token="any").status()
    assert down.value.code == "unreachable"


def test_a_proxy_in_the_environment_is_not_used(agent, monkeypatch):
    with dead_url() as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        assert Memdesk(**agent.options).status()["caller"]["id"] == agent.id


def test_the_base_package_imports_no_framework():
    check = "import memdesk, sys; print({'anthropic', 'langchain', 'langgraph'} & sys.modules.keys())"
    env = {**os.environ, "PYTHONPATH": str(ROOT / "clients" / "python" / "src")}
    assert subprocess.check_output([sys.executable, "-c", check], env=env, text=True).strip() == "set()"
