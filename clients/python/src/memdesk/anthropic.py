"""Anthropic's memory tool, for `beta.messages.tool_runner`. Each file is a memory under `/memories`."""

from typing import Any

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaBuiltinFunctionTool, ToolError
from anthropic.types.beta import BetaMemoryTool20250818Param

from ._async_client import AsyncMemdesk
from ._client import Memdesk
from .errors import MemdeskError, error_of

__all__ = ["AsyncMemoryTool", "MemoryTool"]


def _definition() -> BetaMemoryTool20250818Param:
    return {"type": "memory_20250818", "name": "memory"}


def _words(reply: Any) -> str:
    if not reply["isError"]:
        return str(reply["text"])
    raise ToolError(reply["text"]) from error_of(reply["writes"])


class MemoryTool(BetaBuiltinFunctionTool):
    """A held change raises a `ToolError`, whose words the model reads and whose cause is a `HeldError`."""

    def __init__(self, memdesk: Memdesk) -> None:
        self._memdesk = memdesk

    def to_dict(self) -> BetaMemoryTool20250818Param:
        return _definition()

    def call(self, input: object) -> str:
        try:
            return _words(self._memdesk.post("/memory-tool", {"input": input}))
        except MemdeskError as error:
            raise ToolError(f"Error: {error}") from error


class AsyncMemoryTool(BetaAsyncBuiltinFunctionTool):
    """`MemoryTool` for `AsyncAnthropic`."""

    def __init__(self, memdesk: AsyncMemdesk) -> None:
        self._memdesk = memdesk

    def to_dict(self) -> BetaMemoryTool20250818Param:
        return _definition()

    async def call(self, input: object) -> str:
        try:
            return _words(await self._memdesk.post("/memory-tool", {"input": input}))
        except MemdeskError as error:
            raise ToolError(f"Error: {error}") from error
