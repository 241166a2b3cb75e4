import asyncio
import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from .._client import Memdesk
from ..errors import raise_unless_in_effect

_PAGE_SIZE = 500


def _item_fields(item: Any) -> dict[str, Any]:
    return {
        "namespace": tuple(item["namespace"]),
        "key": item["key"],
        "value": json.loads(item["json"]),
        "created_at": datetime.fromisoformat(item["createdAt"]),
        "updated_at": datetime.fromisoformat(item["updatedAt"]),
    }


class MemdeskStore(BaseStore):
    """A store whose items are memories under `/store`. A put or delete that is held raises `HeldError`."""

    def __init__(self, memdesk: Memdesk) -> None:
        self._memdesk = memdesk

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Every operation runs, in order, even after one that is held."""
        results: list[Result] = []
        writes: list[dict[str, Any]] = []
        for operation in ops:
            if isinstance(operation, PutOp):
                writes += self._put(operation)
                results.append(None)
            elif isinstance(operation, GetOp):
                results.append(self._get(operation))
            elif isinstance(operation, SearchOp):
                results.append(self._search(operation))
            else:
                results.append(self._namespaces(operation))
        raise_unless_in_effect(writes)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        # A thread, because a graph may call one store from sync and async nodes and from several event loops.
        return await asyncio.to_thread(self.batch, list(ops))

    def _put(self, put: PutOp) -> Any:
        fields: dict[str, Any] = {"namespace": put.namespace, "key": put.key}
        if put.value is not None:
            fields["json"] = json.dumps(dict(put.value), ensure_ascii=False, allow_nan=False, indent=1)
        route = "/langgraph-store/delete" if put.value is None else "/langgraph-store/put"
        return self._memdesk.post(route, fields)["writes"]

    def _get(self, get: GetOp) -> Item | None:
        fields = {"namespace": get.namespace, "key": get.key}
        item = self._memdesk.post("/langgraph-store/get", fields).get("item")
        return Item(**_item_fields(item)) if item else None

    def _search(self, search: SearchOp) -> list[SearchItem]:
        fields = {"namespace": search.namespace_prefix, "filter": search.filter, "query": search.query}
        items = self._pages("/langgraph-store/search", "items", fields, search)
        return [SearchItem(**_item_fields(item), score=item.get("score")) for item in items]

    def _namespaces(self, listing: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = [
            {"at": match.match_type, "labels": match.path} for match in listing.match_conditions or ()
        ]
        fields = {"conditions": conditions, "max_depth": listing.max_depth}
        found = self._pages("/langgraph-store/namespaces", "namespaces", fields, listing)
        return [tuple(labels) for labels in found]

    def _pages(
        self, path: str, key: str, fields: dict[str, Any], asked: SearchOp | ListNamespacesOp
    ) -> list[Any]:
        found: list[Any] = []
        while len(found) < asked.limit:
            window = {"offset": asked.offset + len(found), "limit": min(asked.limit - len(found), _PAGE_SIZE)}
            page = self._memdesk.post(path, {**fields, **window})[key]
            found += page
            if len(page) < _PAGE_SIZE:
                break
        return found
