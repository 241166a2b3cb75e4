import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import SystemMessage
from langgraph.runtime import Runtime
from typing_extensions import NotRequired

from .._client import Memdesk
from ..errors import HeldError, MemdeskError, raise_if_held
from ._turns import Turn, last_prompt, new_turns, reply_turns

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class MemdeskState(AgentState[Any]):
    memdesk_session: NotRequired[Annotated[str, PrivateStateAttr]]


def _log(error: Exception) -> None:
    logging.getLogger("memdesk").warning("%s", error)


def _on_top(text: str, system: SystemMessage | None) -> SystemMessage:
    if system is None:
        return SystemMessage(text)
    if isinstance(system.content, str):
        return system.model_copy(update={"content": f"{text}\n\n{system.content}"})
    return system.model_copy(update={"content": [{"type": "text", "text": text}, *system.content]})


class MemdeskMiddleware(AgentMiddleware[MemdeskState, Any]):
    """Puts the pins and the relevant memories on top of every model call, and records the turns.

    Each run of the agent is a task, whose end writes an episode. Its session is the client's, or else the
    `thread_id`, or else a new one. What memdesk serves never enters the graph's state or its checkpoints.

    Args:
        budget: The most tokens that memdesk adds to a call. By default the agent's own setting.
        when_down: By default a call fails while memdesk is down, since the model would work without the pins.
        on_warning: Hears of what doesn't fail a call: a `HeldError` for an episode that waits, or a reply
            that wasn't recorded. By default it logs.
    """

    state_schema = MemdeskState

    def __init__(
        self,
        memdesk: Memdesk,
        *,
        budget: int | None = None,
        when_down: Literal["fail", "continue"] = "fail",
        on_warning: Callable[[Exception], None] = _log,
    ) -> None:
        self._memdesk = memdesk
        self._budget = budget
        self._when_down = when_down
        self._on_warning = on_warning
        # Retrying middleware calls again with the same messages, which must not be recorded twice.
        self._recorded: deque[tuple[str, str | None]] = deque(maxlen=1000)

    def before_agent(self, state: MemdeskState, runtime: Runtime[Any]) -> dict[str, Any]:
        thread = runtime.execution_info.thread_id if runtime.execution_info else None
        return {"memdesk_session": self._memdesk.session or str(thread or uuid4())}

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        response = handler(self._with_context(request))
        self._record(request.state, reply_turns(response.result), done=False)
        return response

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = await handler(await asyncio.to_thread(self._with_context, request))
        await asyncio.to_thread(self._record, request.state, reply_turns(response.result), done=False)
        return response

    def after_agent(self, state: MemdeskState, runtime: Runtime[Any]) -> None:
        # A tool may have ended the run, with no model call to see its result.
        self._record(state, new_turns(state["messages"]), done=True)

    def _session(self, state: AgentState[Any]) -> str:
        """A run that was checkpointed before this middleware was added has no session in its state."""
        return str(state.get("memdesk_session") or self._memdesk.session or state["messages"][0].id)

    def _with_context(self, request: Request) -> Request:
        # The state has the messages as they were sent; other middleware may have trimmed the request's.
        messages = request.state["messages"]
        session = self._session(request.state)
        step = (session, messages[-1].id if messages else None)
        turns = [] if step in self._recorded else new_turns(messages)
        fields = {"session": session, "turns": turns, "prompt": last_prompt(messages), "budget": self._budget}
        try:
            text = self._memdesk.post("/middleware/before-model", fields)["text"]
        except MemdeskError as error:
            if self._when_down == "fail" or error.code != "unreachable":
                raise
            self._on_warning(error)
            return request
        self._recorded.append(step)
        return request.override(system_message=_on_top(text, request.system_message)) if text else request

    def _record(self, state: AgentState[Any], turns: list[Turn], *, done: bool) -> None:
        """The reply has been paid for, so nothing that goes wrong here may lose it."""
        if not turns and not done:
            return
        try:
            reply = self._memdesk.post(
                "/middleware/after-model", {"session": self._session(state), "turns": turns, "done": done}
            )
            if episode := reply.get("finished", {}).get("episode"):
                raise_if_held([episode])
        except (MemdeskError, HeldError) as error:
            self._on_warning(error)
