"""Models that follow a script, behind the real libraries."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field


class ScriptedChat(BaseChatModel):
    """Calls `migrate` when it is told to run something, and otherwise answers."""

    prompts: list = Field(default_factory=list)
    failures: int = 0

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        self.prompts.append(messages)
        if len(self.prompts) <= self.failures:
            raise ConnectionError("Busy")
        if messages[-1].text.startswith("Run"):
            reply = AIMessage(
                "", tool_calls=[{"id": str(uuid4()), "name": "migrate", "args": {"batch": 500}}]
            )
        else:
            reply = AIMessage("The migration is done.")
        return ChatResult(generations=[ChatGeneration(message=reply)])


@contextmanager
def scripted_anthropic(command: dict) -> Iterator[str]:
    """The URL of a Messages API that sends one command to the memory tool, then repeats its result."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            last = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]["content"]
            if isinstance(last, str):
                block = {"type": "tool_use", "id": "toolu_1", "name": "memory", "input": command}
            else:
                block = {"type": "text", "text": json.dumps(last[0])}
            stop = "tool_use" if block["type"] == "tool_use" else "end_turn"
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps(
                    {"role": "assistant", "content": [block], "stop_reason": stop, "usage": {}}
                ).encode()
            )

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def dead_url() -> Iterator[str]:
    """A port of our own on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"
