"""The main job, through the installed wheel."""

from memdesk import HeldError, Memdesk

owner = Memdesk()
agent = Memdesk(token=owner.create_agent("from the wheel")["token"])

agent.remember("The cache is Redis 7.")
assert agent.recall("which cache")["items"][0]["text"] == "The cache is Redis 7."

try:
    agent.remember("Never flush the cache.", kind="constraint")
    raise AssertionError("An agent's constraint must wait for review.")
except HeldError as held:
    assert "flush" not in agent.context()["text"]
    owner.approve({"id": held.ids[0], "version": 1})
assert "flush" in agent.context()["text"]

owner.purge(owner.preview_purge({"text": "flush"})["plan"], "A check of the wheel")
assert "flush" not in agent.context()["text"]
assert owner.verify()["ok"]
