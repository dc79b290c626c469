"""The transport's own cost: a grpc.aio stream on uvloop that answers with a fixed bar.

python -m benchmarks.echo_server HOST:PORT
"""

import sys
from collections.abc import AsyncIterator

import grpc
import uvloop

from foreword.v1 import predictor_pb2 as pb
from foreword.v1.predictor_pb2_grpc import (
    PredictorServiceServicer,
    add_PredictorServiceServicer_to_server,
)
from foreword_service.process.scheduling import wake_without_preempting

BAR = [pb.Suggestion(text=word, probability=0.1) for word in ("the", "there", "they")]


class Echo(PredictorServiceServicer):
    async def Predict(self, _: AsyncIterator[pb.PredictRequest], context) -> None:
        reply = pb.PredictResponse(suggestions=BAR)
        while (request := await context.read()) is not grpc.aio.EOF:
            reply.sequence = request.sequence
            await context.write(reply)


async def serve(address: str) -> None:
    server = grpc.aio.server()
    add_PredictorServiceServicer_to_server(Echo(), server)
    server.add_insecure_port(address)
    await server.start()
    print("serving", flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    wake_without_preempting()  # As a worker does.
    uvloop.run(serve(sys.argv[1]))
