from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

Turn = dict[str, Any]


def last_prompt(messages: Sequence[BaseMessage]) -> str:
    return next(
        (str(message.text) for message in reversed(messages) if isinstance(message, HumanMessage)), ""
    )


def new_turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    """The messages since the model last spoke; all before them was recorded by earlier calls."""
    replies = [(place, message) for place, message in enumerate(messages) if isinstance(message, AIMessage)]
    place, reply = replies[-1] if replies else (-1, AIMessage(""))
    calls = {call["id"]: call for call in reply.tool_calls}
    turns: list[Turn] = []
    for message in messages[place + 1 :]:
        if isinstance(message, HumanMessage):
            turns.append({"role": "user", "text": str(message.text)})
        elif isinstance(message, ToolMessage):
            turn: Turn = {"role": "tool", "text": str(message.text), "error": message.status == "error"}
            if call := calls.get(message.tool_call_id):
                turn.update(tool=call["name"], arguments=call["args"])
            turns.append(turn)
    return turns


def reply_turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        if isinstance(message, AIMessage) and message.text:
            turns.append({"role": "assistant", "text": str(message.text)})
            if message.usage_metadata:
                turns[-1]["usage"] = {"tokens": message.usage_metadata["input_tokens"]}
    return turns
