"""Structured logs on standard error, which never hold typed text or a secret."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, ExcInfo, WrappedLogger

log: structlog.stdlib.BoundLogger = structlog.get_logger("foreword")


def configure_logs(as_json: bool, level: str) -> None:
    formatter = structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[_without_values],
        processors=[
            structlog.stdlib.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.ExceptionRenderer(_place_only),
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.processors.JSONRenderer()
            if as_json
            else structlog.dev.ConsoleRenderer(
                colors=sys.stderr.isatty(),
                pad_event_to=0,
                sort_keys=False,
                exception_formatter=structlog.dev.plain_traceback,
            ),
        ],
    )
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("foreword").setLevel(level.upper())
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def _is_our_fault(record: logging.LogRecord) -> bool:
    """What is not HTTP, such as gRPC on the wrong port, gets its 400 and needs no traceback."""
    from aiohttp.http import HttpProcessingError

    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


def _without_values(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """Libraries quote what they were handling. Keep their wording, and leave its gaps unfilled."""
    record = event["_record"]
    return {**event, "event": str(record.msg).partition("\n")[0], "logger": record.name}


def _place_only(exc_info: ExcInfo) -> str:
    """An exception's message is left out: a KeyError's, say, is somebody's word."""
    kind, _, frames = exc_info
    return "".join([*traceback.format_tb(frames), kind.__name__])
