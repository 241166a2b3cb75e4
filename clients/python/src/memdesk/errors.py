from collections.abc import Mapping, Sequence
from typing import Any


class MemdeskError(Exception):
    """A refusal by the runtime. If no reply came at all, `code` is `unreachable` and `status` is 0."""

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.code: str = problem["code"]

    def __str__(self) -> str:
        return str(self.problem["detail"])


class HeldError(Exception):
    """A write that waits for review. It is safely recorded, so don't send it again.

    `writes` has every write of the request, in order, and `ids` the memories that wait.
    """

    def __init__(self, writes: Sequence[Mapping[str, Any]]) -> None:
        super().__init__(writes)
        self.writes = writes
        self.ids: list[str] = [write["id"] for write in writes if write["status"] == "pending"]

    def __str__(self) -> str:
        notes = (write.get("note") for write in self.writes if write["status"] == "pending")
        note = next(notes, None) or "No agent is served it until a person approves it."
        return f"Held for review: {', '.join(self.ids)}. {note}"


def raise_if_held(writes: Sequence[Mapping[str, Any]]) -> None:
    if any(write["status"] == "pending" for write in writes):
        raise HeldError(writes)


def error_of(writes: Sequence[Mapping[str, Any]]) -> MemdeskError | HeldError | None:
    """The runtime answers a write that its policy refuses with a receipt, which is no success."""
    for write in writes:
        if write["status"] == "rejected":
            detail = write.get("note", "The policy refused this write.")
            return MemdeskError({"status": 403, "code": "refused", "detail": detail, "writes": writes})
    return HeldError(writes) if any(write["status"] == "pending" for write in writes) else None


def raise_unless_in_effect(writes: Sequence[Mapping[str, Any]]) -> None:
    if error := error_of(writes):
        raise error
