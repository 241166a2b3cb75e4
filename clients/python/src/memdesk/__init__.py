"""A client for memdesk. The adapters are in `memdesk.anthropic` and `memdesk.langgraph`."""

from ._async_client import AsyncMemdesk
from ._client import Memdesk
from .errors import HeldError, MemdeskError

__all__ = ["AsyncMemdesk", "HeldError", "Memdesk", "MemdeskError"]
