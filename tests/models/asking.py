import asyncio

from reloop.models import open_model
from tests.models.weights import question


def ask_all(settings, requests, cache=None):
    async def run():
        async with open_model(settings, cache) as model:
            return await asyncio.gather(*map(model.complete, requests))

    return asyncio.run(run())


def ask(settings, request=None, cache=None):
    return ask_all(settings, [request or question()], cache)[0]
