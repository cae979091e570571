"""Whether a model fits the cluster's GPUs, and holding them for it."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Awaitable, Iterable, Iterator
from typing import Any

from ray.util import placement_group, placement_group_table, remove_placement_group
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from reloop.errors import InputError, SetupError
from reloop.models.settings import ModelSettings
from reloop.sweep.ray.start import live_nodes

WAIT_VARIABLE = "RELOOP_GPU_WAIT"
"""Seconds that GPU nodes may take to join. Ray does not tell a job how far its cluster can grow."""
_LOST_NODE_SECONDS = 600.0
_POLL_SECONDS = 2.0


def refuse_unplaceable(model: ModelSettings, verifier: ModelSettings | None = None) -> None:
    """Refuse a model that could never have its GPUs, beside those of a verifier with other weights."""
    if _wait_for_nodes():
        return
    nodes = list(_gpus_by_node().values())
    if not fits([model], nodes):
        raise _refusal(model, None)
    if verifier is not None and not fits([verifier, model], nodes):
        raise _refusal(model, verifier)


def fits(models: Iterable[ModelSettings], nodes: Iterable[int]) -> bool:
    """Whether all replicas fit at once, each within one node."""
    layouts = {tuple(sorted(nodes))}  # Each way that the free GPUs may be spread over the nodes.
    for model in models:
        for _ in range(model.vllm.replicas if model.gpus else 0):
            layouts = set(_after_placing(model.vllm.tensor_parallel, layouts))
    return bool(layouts)


def _after_placing(gpus: int, layouts: Iterable[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    for layout in layouts:
        for free in set(layout):
            if free >= gpus:
                index = layout.index(free)
                yield tuple(sorted((*layout[:index], free - gpus, *layout[index + 1 :])))


class Reservation:
    """GPUs for all replicas of a model, which stay its own while an actor is replaced.

    Ray grants one as soon as others are released, and an autoscaler adds nodes for it.
    """

    def __init__(self, model: ModelSettings, beside: "Reservation | None") -> None:
        self._model = model
        self._beside = beside
        self._granted = False
        bundle = {"GPU": float(model.vllm.tensor_parallel)}
        self._group = placement_group([bundle] * model.vllm.replicas, strategy="PACK")

    def placement(self, replica: int) -> dict[str, Any]:
        """The Ray options of a replica's actor."""
        strategy = PlacementGroupSchedulingStrategy(self._group, replica)
        return {"num_gpus": self._model.vllm.tensor_parallel, "scheduling_strategy": strategy}

    async def granted(self) -> None:
        if not self._granted:
            await self.wait_for(self._group.ready())
            self._granted = True

    async def wait_for(self, placed: Awaitable[object]) -> None:
        """Wait as long as other models hold the GPUs, but not for ever for GPUs that do not exist."""
        waiting = asyncio.ensure_future(placed)
        last_fitted = time.monotonic()
        try:
            while not (await asyncio.wait([waiting], timeout=_POLL_SECONDS))[0]:
                taken = self._beside.gpus_by_node() if self._beside else Counter()
                if fits([self._model], (_gpus_by_node() - taken).values()):
                    last_fitted = time.monotonic()
                elif time.monotonic() - last_fitted > (_wait_for_nodes() or _LOST_NODE_SECONDS):
                    raise _refusal(self._model, self._beside._model if self._beside else None)
            waiting.result()
        finally:
            waiting.cancel()

    def gpus_by_node(self) -> Counter[str]:
        nodes = placement_group_table(self._group)["bundles_to_node_id"].values()
        return Counter(list(nodes) * self._model.vllm.tensor_parallel)

    def release(self) -> None:
        remove_placement_group(self._group)


def _gpus_by_node() -> Counter[str]:
    return +Counter({node["NodeID"]: int(node["Resources"].get("GPU", 0)) for node in live_nodes()})


def _wait_for_nodes() -> int:
    text = os.environ.get(WAIT_VARIABLE, "").strip() or "0"
    if not text.isdecimal():
        raise InputError(f"{WAIT_VARIABLE} must be a whole number of seconds, not {text!r}")
    return int(text)


def _need(model: ModelSettings) -> str:
    width, replicas = model.vllm.tensor_parallel, model.vllm.replicas
    each = "1 GPU" if width == 1 else f"{width} GPUs on one node"
    return each if replicas == 1 else f"{model.gpus} GPUs ({replicas} replicas, each with {each})"


def _refusal(model: ModelSettings, verifier: ModelSettings | None) -> SetupError:
    counts = sorted(_gpus_by_node().values(), reverse=True)
    present = f"GPUs by node: {', '.join(map(str, counts))}" if counts else "no GPU"
    beside = f" while the verifier {verifier.name} holds {_need(verifier)}" if verifier else ""
    return SetupError(
        f"{model.name} cannot be placed: it needs {_need(model)}{beside}, and Ray has {present}. "
        "Add GPUs, lower vllm.tensor_parallel or vllm.replicas, or use an API model. "
        f"On a cluster that adds GPU nodes on demand, set {WAIT_VARIABLE} to the seconds that they may take."
    )
