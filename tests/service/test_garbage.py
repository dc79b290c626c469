import asyncio

from foreword_service.process.garbage import free_gradually


async def test_a_model_is_freed_over_many_turns_and_what_it_shares_is_untouched():
    freed = []

    class Part:
        def __del__(self):
            freed.append(None)

    shared = [Part(), {"cycle": None}]
    shared[1]["cycle"] = shared
    free_gradually(({at: (Part(),) for at in range(30_000)}, shared))
    counts = {0}
    async with asyncio.timeout(30):
        while len(freed) < 30_000:
            await asyncio.sleep(0)
            counts.add(len(freed))
    assert len(counts) > 10
    assert max(counts) == 30_000
    assert shared[1]["cycle"] is shared
