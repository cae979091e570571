"""Stands in for the language model inside vLLM, where GPUs are declared but absent.

Put this folder on the path. A model's id is a folder that `tests.models.weights.Weights` made.
`test_real_vllm.py` runs the same code of ours against the real library.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

AsyncEngineArgs = SamplingParams = ChatParams = dict
RequestOutputKind = SimpleNamespace(FINAL_ONLY="final")

for _name in ("exceptions", "renderers", "sampling_params", "v1.engine.async_llm", "v1.engine.exceptions"):
    sys.modules[f"vllm.{_name}"] = sys.modules[__name__]


class VLLMValidationError(Exception):
    pass


class EngineDeadError(Exception):
    pass


class AsyncLLM:
    def __init__(self, arguments):
        self.folder = Path(arguments["model"])
        self.script = json.loads((self.folder / "script.json").read_text())
        self.context = arguments["max_model_len"] or 1_000_000
        self.errored = False
        self.renderer = self.model_config = self
        self.running = 0
        self.record("load", arguments=arguments, gpus=os.environ.get("CUDA_VISIBLE_DEVICES"))

    @classmethod
    def from_engine_args(cls, arguments):
        return cls(arguments)

    def record(self, event, **details):
        with (self.folder.parent / "events.jsonl").open("a") as log:
            log.write(
                json.dumps({"event": event, "model": self.folder.name, "pid": os.getpid(), **details}) + "\n"
            )

    def get_diff_sampling_param(self):
        return {"temperature": 0.7, "top_k": 5}

    async def render_chat_async(self, conversations, parameters):
        text = "\n".join(message["content"] for message in conversations[0])
        if len(text.split()) > self.context:
            raise VLLMValidationError(f"This model's maximum context length is {self.context} tokens.")
        return conversations, [{"text": text, **parameters}]

    async def generate(self, prompt, parameters, request_id):
        self.running += 1
        self.record("request", prompt=prompt, parameters=parameters, running=self.running)
        while (self.folder / "paused").exists():
            await asyncio.sleep(0.01)
        for doom in self.folder.glob("doom-*"):
            doom.unlink()
            self.errored = True
            break
        self.running -= 1
        if self.errored:
            print(
                "(EngineCore) ERROR [core.py:1] torch.OutOfMemoryError: no room", file=sys.stderr, flush=True
            )
            raise EngineDeadError("the engine core has stopped")
        words = (self.script["reply"] or f"{self.folder.name}: {prompt['text']}").split(" ")
        kept = words[: parameters["max_tokens"]]
        finish = self.script["finish"] or ("stop" if kept == words else "length")
        choice = SimpleNamespace(text=" ".join(kept), token_ids=kept, finish_reason=finish)
        yield SimpleNamespace(outputs=[choice], prompt_token_ids=prompt["text"].split())

    def shutdown(self):
        self.record("free")
