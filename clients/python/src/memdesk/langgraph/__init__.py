"""A LangGraph store, and middleware for LangChain's `create_agent`."""

from ._middleware import MemdeskMiddleware
from ._store import MemdeskStore

__all__ = ["MemdeskMiddleware", "MemdeskStore"]
