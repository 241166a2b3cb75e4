from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, cast

import httpx
from typing_extensions import Self, Unpack

from . import types
from ._wire import Fields, http_options, in_effect, path_to, reaching, read_reply, request_options, to_json
from .errors import raise_if_held, raise_unless_in_effect


class AsyncMemdesk:
    """`Memdesk` for asyncio, method for method."""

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
        self._http = httpx.AsyncClient(**http_options(url, token, timeout))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    def at(self, *, space: str | None = None, session: str | None = None) -> Self:
        """The same agent, on the same connections, in another space or session."""
        other = copy(self)
        other.space = space or self.space
        other.session = session or self.session
        return other

    async def request(self, method: str, path: str, fields: Fields | None = None) -> Any:
        """Calls any route under `/v1`."""
        with reaching(self._http.base_url):
            return read_reply(await self._http.request(method, path, **request_options(method, fields)))

    async def post(self, path: str, fields: Fields) -> Any:
        """Posts to a route that takes a space and a session, which default to this client's."""
        return await self.request("POST", path, self._placed(fields))

    async def remember(self, text: str, **options: Unpack[types.RememberOptions]) -> types.WriteResult:
        return in_effect(await self.post("/memories", {"text": text, **options}))

    async def remember_many(
        self, memories: Sequence[types.NewMemory], **options: Unpack[types.Repeatable]
    ) -> list[types.WriteResult]:
        """All are recorded, or none."""
        fields = {"memories": [self._placed(memory) for memory in memories], **options}
        reply = await self.request("POST", "/memories/batch", fields)
        raise_unless_in_effect(reply["results"])
        return cast(list[types.WriteResult], reply["results"])

    async def get(self, id: str) -> types.Memory:
        return cast(types.Memory, await self.request("GET", path_to("memories", id)))

    async def revise(self, memory: types.Seen, **options: Unpack[types.ReviseOptions]) -> types.WriteResult:
        fields = {"version": memory["version"], "session": self.session, **options}
        return in_effect(await self.request("PATCH", path_to("memories", memory["id"]), fields))

    async def archive(
        self, memory: types.Seen, **options: Unpack[types.DecisionOptions]
    ) -> types.WriteResult:
        return await self._decide("archive", memory, options)

    async def restore(
        self, memory: types.Seen, **options: Unpack[types.DecisionOptions]
    ) -> types.WriteResult:
        return await self._decide("restore", memory, options)

    async def recall(self, query: str, **options: Unpack[types.RecallOptions]) -> types.Recalled:
        return cast(types.Recalled, await self.post("/recall", {"query": query, **options}))

    async def context(self, **options: Unpack[types.ContextOptions]) -> types.Context:
        return cast(types.Context, await self.post("/context", options))

    async def open_task(self, goal: str, **options: Unpack[types.TaskOptions]) -> types.Recorded:
        return cast(types.Recorded, await self.post("/tasks", {"goal": goal, **options}))

    async def record_turn(
        self, role: types.Role, text: str, **options: Unpack[types.TurnOptions]
    ) -> types.Recorded:
        return cast(types.Recorded, await self.post("/turns", {"role": role, "text": text, **options}))

    async def finish_task(self, id: str, **options: Unpack[types.FinishOptions]) -> types.FinishedTask:
        """The task is finished even if its episode is held: see `["episode"]["status"]`."""
        fields = {"session": self.session, **options}
        return cast(types.FinishedTask, await self.request("POST", path_to("tasks", id, "finish"), fields))

    async def compact(self, **options: Unpack[types.CompactOptions]) -> types.Summarised:
        return cast(types.Summarised, await self.post("/compactions", options))

    async def status(self) -> dict[str, Any]:
        return cast(dict[str, Any], await self.request("GET", "/status"))

    # The rest need a person's token.

    async def approve(
        self, memory: types.Seen, **options: Unpack[types.DecisionOptions]
    ) -> types.WriteResult:
        return await self._decide("approve", memory, options)

    async def reject(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return await self._decide("reject", memory, options)

    async def pin(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return await self._decide("pin", memory, options)

    async def unpin(self, memory: types.Seen, **options: Unpack[types.DecisionOptions]) -> types.WriteResult:
        return await self._decide("unpin", memory, options)

    async def create_agent(self, name: str, spaces: Sequence[str] | None = None) -> types.Credentials:
        return cast(
            types.Credentials, await self.request("POST", "/agents", {"name": name, "spaces": spaces})
        )

    async def preview_purge(self, scope: Mapping[str, Any]) -> types.PurgePreview:
        """A scope has no defaults: without a `space` it spans every space, whatever this client's is."""
        return cast(types.PurgePreview, await self.request("POST", "/purges/preview", {"scope": scope}))

    async def purge(self, plan: str, reason: str) -> types.Purged:
        return cast(types.Purged, await self.request("POST", "/purges", {"plan": plan, "reason": reason}))

    async def verify(self) -> types.Verification:
        return cast(types.Verification, await self.request("GET", "/ledger/verify"))

    def _placed(self, fields: Fields) -> dict[str, Any]:
        return {**to_json({"space": self.space, "session": self.session}), **to_json(fields)}

    async def _decide(self, verb: str, memory: types.Seen, options: Fields) -> types.WriteResult:
        fields = {"version": memory["version"], **options}
        write = await self.request("POST", path_to("memories", memory["id"], verb), fields)
        raise_if_held([write])
        return cast(types.WriteResult, write)
