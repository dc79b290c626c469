"""How a worker's threads share a core."""

import os
import sys
from contextlib import suppress


def wake_without_preempting() -> None:
    """For this thread and those that it starts, unless the operator has chosen a policy.

    A message passes through three of gRPC's threads. By default each throws the one before off its
    core as it wakes. Under Linux's batch policy it waits, and then has several messages to pass on.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):  # A sandbox may refuse.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
