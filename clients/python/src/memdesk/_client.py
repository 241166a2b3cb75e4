from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, cast

import httpx
from typing_extensions import Self, Unpack

from . import types
from ._wire import Fields, http_options, in_effect, path_to, reaching, read_reply, request_options, to_json
from .errors import raise_if_held, raise_unless_in_effect


class Memdesk:
    """The core API. A write that is held for review raises `HeldError`, and a refusal `MemdeskError`.

    `url` and `token` default to `MEMDESK_URL` and `MEMDESK_TOKEN`. `space` and `session` apply to each call
    that doesn't name its own.
    """

    def __init__(
        self,
        *,
        url: str | None = None,
        token: str | None = None,
        space: str | None = None,
        session: str | None = None,
        timeout: float = 60,
    ) -> None:
        self.space = space
        self.session = session
        self._http = httpx.Client(**http_options(url, token, timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def at(self, *, space: str | None = None, session: str | None = None) -> Self:
        """The same agent, on the same connections, in another space or session."""
        other = copy(self)
        other.space = space or self.space
        other.session = session or self.session
        return other

    def request(self, method: str, path: str, fields: Fields | None = None) -> Any:
        """Calls any route under `/v1`."""
        with reaching(self._http.base_url):
            return read_reply(self._http.request(method, path, **request_options(method, fields)))

    def post(self, path: str, fields: Fields) -> Any:
        """Posts to a route that takes a space and a session, which default to this client's."""
        return self.request("POST", path, self._placed(fields))

    def remember(self, text: str, **options: Unpack[types.RememberOptions]) -> types.WriteResult:
        return in_effect(self.post("/memories", {"text": text, **options}))

    def remember_many(
        self, memories: Sequence[types.NewMemory], **options: Unpack[types.Repeatable]
    ) -> list[types.WriteResult]:
        """All are recorded, or none."""
        fields = {"memories": [self._placed(memory) for memory in memories], **options}
        reply = self.request("POST", "/memories/batch", fields)
        raise_unless_in_effect(reply["results"])
        return cast(list[types.WriteResult], reply["results"])

    def get(self, id: str) -> types.Memory:
        return cast(types.Memory, self.request("GET", path_to("memories", id)))

    def revise(self, memory: types.Seen, **options: Unpack[types.ReviseOptions]) -> types.WriteResult:
        fields = {"version": memory["version"], "session": self.session, **options}
        return in_effect(self.request("PATCH", path_to("memories", memory["id"]), fields))

    def archive(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return self._decide("archive", memory, options)

    def restore(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return self._decide("restore", memory, options)

    def recall(self, query: str, **options: Unpack[types.RecallOptions]) -> types.Recalled:
        return cast(types.Recalled, self.post("/recall", {"query": query, **options}))

    def context(self, **options: Unpack[types.ContextOptions]) -> types.Context:
        return cast(types.Context, self.post("/context", options))

    def open_task(self, goal: str, **options: Unpack[types.TaskOptions]) -> types.Recorded:
        return cast(types.Recorded, self.post("/tasks", {"goal": goal, **options}))

    def record_turn(
        self, role: types.Role, text: str, **options: Unpack[types.TurnOptions]
    ) -> types.Recorded:
        return cast(types.Recorded, self.post("/turns", {"role": role, "text": text, **options}))

    def finish_task(self, id: str, **options: Unpack[types.FinishOptions]) -> types.FinishedTask:
        """The task is finished even if its episode is held: see `["episode"]["status"]`."""
        fields = {"session": self.session, **options}
        return cast(types.FinishedTask, self.request("POST", path_to("tasks", id, "finish"), fields))

    def compact(self, **options: Unpack[types.CompactOptions]) -> types.Summarised:
        return cast(types.Summarised, self.post("/compactions", options))

    def status(self) -> dict[str, Any]:
        return cast(dict[str, Any], self.request("GET", "/status"))

    # The rest need a person's token.

    def approve(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return self._decide("approve", memory, options)

    def reject(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return self._decide("reject", memory, options)

    def pin(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return self._decide("pin", memory, options)

    def unpin(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return self._decide("unpin", memory, options)

    def create_agent(self, name: str, spaces: Sequence[str] | None = None) -> types.Credentials:
        return cast(types.Credentials, self.request("POST", "/agents", {"name": name, "spaces": spaces}))

    def preview_purge(self, scope: Mapping[str, Any]) -> types.PurgePreview:
        """A scope has no defaults: without a `space` it spans every space, whatever this client's is."""
        return cast(types.PurgePreview, self.request("POST", "/purges/preview", {"scope": scope}))

    def purge(self, plan: str, reason: str) -> types.Purged:
        return cast(types.Purged, self.request("POST", "/purges", {"plan": plan, "reason": reason}))

    def verify(self) -> types.Verification:
        return cast(types.Verification, self.request("GET", "/ledger/verify"))

    def _placed(self, fields: Fields) -> dict[str, Any]:
        return {**to_json({"space": self.space, "session": self.session}), **to_json(fields)}

    def _decide(self, verb: str, memory: types.Seen, options: Fields) -> types.WriteResult:
        fields = {"version": memory["version"], **options}
        write = self.request("POST", path_to("memories", memory["id"], verb), fields)
        raise_if_held([write])
        return cast(types.WriteResult, write)
