"""Hands freed memory back to the system."""

import ctypes
import platform
import threading
import time

SECONDS_BETWEEN_TRIMS = 10
_M_ARENA_MAX = -8


def keep_heap_small() -> None:
    """glibc keeps what old snapshots freed, in a heap for each thread, so a server would seem to leak."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    # Only the main heap can be trimmed at its end. Threads seldom wait for it, as they take turns anyway.
    libc.mallopt(_M_ARENA_MAX, 1)

    def trim() -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_TRIMS)
            libc.malloc_trim(0)

    threading.Thread(target=trim, name="heap", daemon=True).start()
