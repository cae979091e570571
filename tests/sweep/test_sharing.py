import asyncio

import pytest

from reloop.errors import InfrastructureError
from reloop.runner.job import Job, Probe
from reloop.sweep.running.sharing import SharedJobs


def counting(ran, faults=0):
    async def run(job):
        ran.append(job)
        await asyncio.sleep(0)
        if len(ran) <= faults:
            raise InfrastructureError("lost")
        return [job.code * 1000]

    return run


def test_identical_jobs_run_once_in_flight_and_afterwards():
    async def main():
        shared = SharedJobs(counting(ran))
        return [*await asyncio.gather(shared.run(Job("a")), shared.run(Job("a"))), await shared.run(Job("a"))]

    ran = []
    first, second, third = asyncio.run(main())
    assert len(ran) == 1
    assert first == second == third and first is not second


def test_jobs_that_a_program_could_tell_apart_are_not_shared():
    data = [
        {"a": 1, "b": 2},
        {"b": 2, "a": 1},
        {"a": 1.0, "b": 2},
        {"a": True, "b": 2},
        {"a": "\udc80"},
        None,
    ]
    jobs = [*(Job("a", one) for one in data), Job("a", probes=(Probe(),)), Job("a", mode="build")]

    async def main():
        shared = SharedJobs(counting(ran))
        for job in jobs:
            await shared.run(job)

    ran = []
    asyncio.run(main())
    assert len(ran) == len(jobs)


def test_the_longest_unused_result_makes_room():
    async def main():
        shared = SharedJobs(counting(ran), room=2500)
        for code in "abacab":
            await shared.run(Job(code))

    ran = []
    asyncio.run(main())
    assert [job.code for job in ran] == list("abcb")


def test_a_fault_is_not_remembered():
    async def main():
        shared = SharedJobs(counting([], faults=1))
        with pytest.raises(InfrastructureError):
            await shared.run(Job("a"))
        return await shared.run(Job("a"))

    assert asyncio.run(main()) == ["a" * 1000]
