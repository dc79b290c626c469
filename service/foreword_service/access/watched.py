"""Noticing changed files, so that tokens, keys and certificates rotate with no restart."""

import time
from pathlib import Path
from stat import S_ISREG

_SETTLE_SECONDS = 0.3  # A file changed more recently may be half written.


class WatchedFiles:
    """Make it before the files are first read."""

    def __init__(self, *paths: Path) -> None:
        self._paths = paths
        self._seen = list(map(_state, paths))

    def changed(self) -> bool:
        """True once for each change."""
        states = list(map(_state, self._paths))
        settled = all(abs(time.time() - changed_at) > _SETTLE_SECONDS for changed_at, _ in states)
        if states == self._seen or not settled:
            return False
        self._seen = states
        return True


def _state(path: Path) -> tuple[float, int]:
    """Links are followed, since Kubernetes replaces a secret by changing one."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    # A pipe can be read only once.
    return (status.st_ctime, status.st_ino) if S_ISREG(status.st_mode) else (0, 0)
