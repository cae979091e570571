"""One writer to a folder. A lock never needs removing by hand: it ends with its holder."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from reloop.errors import SetupError
from reloop.store.location import Location
from reloop.terminal import notice

LOCK = ".lock"
RENEW_SECONDS = 2.0
EXPIRY_SECONDS = 20.0


@contextmanager
def exclusive(location: Location) -> Iterator[Callable[[], None]]:
    """Hold the folder. What is yielded raises if another writer has since taken it over."""
    if folder := location.on_disk:
        try:
            held = FileLock(folder / LOCK).acquire(blocking=False)
        except Timeout:
            raise _in_use(location) from None
        with held:
            yield lambda: None
    else:
        lease = _Lease(location)
        lease.acquire()
        try:
            yield lease.check
        finally:
            lease.release()


def _in_use(location: Location) -> SetupError:
    return SetupError(f"another sweep is writing to {location.name}; wait for it, or choose another `out`")


class _Lease:
    """Object stores have no locks. The holder keeps changing a file, and one that stays still is free.

    Watching for change, rather than reading a time, needs no two machines' clocks to agree.
    """

    def __init__(self, location: Location) -> None:
        self._location = location
        self._holder = secrets.token_hex(16).encode()
        self._released = threading.Event()
        self._lost = False
        self._renewer = threading.Thread(target=self._keep, daemon=True)

    def acquire(self) -> None:
        if seen := self._location.read(LOCK):
            notice(f"{self._location.name} is locked; seeing whether its sweep still runs.")
            deadline = time.monotonic() + EXPIRY_SECONDS
            while time.monotonic() < deadline and (now := self._location.read(LOCK)):
                if now != seen:
                    raise _in_use(self._location)
                time.sleep(RENEW_SECONDS / 4)
        self._renew()
        time.sleep(RENEW_SECONDS / 2)  # Of two that start together, the later write wins.
        if not self._is_ours():
            raise _in_use(self._location)
        self._renewer.start()

    def check(self) -> None:
        if self._lost:
            raise _in_use(self._location)

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(OSError):  # It will expire.
            if self._is_ours():
                self._location.remove(LOCK)

    def _keep(self) -> None:
        while not self._lost and not self._released.wait(RENEW_SECONDS):
            with suppress(OSError):  # An outage is reported by the writes that matter.
                self._lost = not self._is_ours()
                if not self._lost:
                    self._renew()

    def _is_ours(self) -> bool:
        return (self._location.read(LOCK) or b"").startswith(self._holder)

    def _renew(self) -> None:
        self._location.write(LOCK, b"%s %d" % (self._holder, time.monotonic_ns()))
