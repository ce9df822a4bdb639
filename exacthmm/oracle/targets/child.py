"""A child process that answers requests, and that can hang, crash or print without harm to us."""

import contextlib
import math
import os
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, cast

from exacthmm import limits
from exacthmm.errors import InputError, quoted
from exacthmm.oracle.protocol import Reply, message_in, reply_of, request_line

_WATCH_SECONDS = 0.05
_SECONDS_TO_EXIT = 0.3
_KEPT_BYTES = 4096  # of the child's latest printing


class Child:
    """After a crash or a timeout it is no longer `alive`, and another must be started."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that whatever it starts can be ended with it.
            self.process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot run {quoted(command[0], 200)}: {error.strerror}") from None
        self.alive = True
        self._input = cast(IO[bytes], self.process.stdin)
        self._output = cast(IO[bytes], self.process.stdout)
        self._last_id = -1
        self._printed: deque[int] = deque(maxlen=_KEPT_BYTES)
        self._deadline = math.inf
        self._overdue = False
        self._closed = threading.Event()
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._watch, self._listen)
        ]
        for thread in self._threads:
            thread.start()

    def ask(
        self, request: Mapping[str, Any], seconds: float, meanwhile: Callable[[], object]
    ) -> Reply:
        """`meanwhile` runs while the child works, and its time is not held against the child."""
        self._last_id += 1
        self._printed.clear()
        line = request_line(self._last_id, request)
        self._deadline = time.monotonic() + seconds
        with contextlib.suppress(OSError):  # it has ended, as reading will show
            self._input.write(line)
            self._input.flush()
        self._deadline = math.inf
        meanwhile()
        self._deadline = time.monotonic() + seconds
        reply = self._receive(seconds)
        self._deadline = math.inf
        return reply

    def close(self) -> None:
        """End the child and everything that it started, after a moment to exit by itself."""
        if not self.alive:
            return
        self.alive = False
        self._deadline = time.monotonic() + _SECONDS_TO_EXIT
        try:
            with contextlib.suppress(OSError):
                self._input.close()
            self.process.wait()
        finally:
            self._closed.set()
            self._kill()
        for thread in self._threads:
            thread.join(1)
        self._output.close()

    def _receive(self, seconds: float) -> Reply:
        limit = limits.PROTOCOL_LINE_BYTES
        while line := self._output.readline(limit + 1):
            if len(line) > limit:
                return self._ended("crash", f"a line is past the limit of {limit:,} bytes")
            if (message := message_in(line, self._last_id)) is not None:
                return reply_of(message)
            self._printed.extend(line[-_KEPT_BYTES:])
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        if self._overdue:
            return self._ended("timeout", f"no reply within {seconds:.3g} s")
        status = self.process.returncode
        if status is None:
            return self._ended("crash", "the process closed its output")
        how = (
            f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"status {status}"
        )
        return self._ended("crash", f"the process ended with {how}")

    def _ended(self, failure: Any, message: str) -> Reply:
        self.close()
        printed = bytes(self._printed).decode(errors="replace")
        return Reply(failure=failure, message=message, traceback=printed)

    def _watch(self) -> None:
        """Ending the session closes its pipes, which wakes a blocked read or write."""
        while not self._closed.wait(_WATCH_SECONDS):
            self._overdue = time.monotonic() > self._deadline
            if self._overdue or self.process.poll() is not None:
                self._kill()
                return

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stderr) as errors:
            while chunk := os.read(errors.fileno(), 2**16):
                self._printed.extend(chunk[-_KEPT_BYTES:])

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if os.name == "posix":
                os.killpg(self.process.pid, signal.SIGKILL)
            else:
                self.process.kill()
