"""Runs ty's language server and exchanges messages with it."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

_PATIENCE = 30.0  # seconds for one answer; the slowest that was measured took well under one


class TyFault(Exception):
    """ty cannot answer. The message is a clause that can stand as a finding's reason."""


class TyUnavailable(TyFault):
    """ty did not start, so starting it again will not help."""


class Server:
    """One ty process, whose workspace and home are `folder`, so that it finds nobody's settings."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._last_id = 0
        self._patience = _patience()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._inbox: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        try:
            self._process = subprocess.Popen(
                [_binary(), "server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env=_variables(folder),
            )
        except OSError as error:
            raise TyUnavailable(f"ty could not be started ({error.strerror})") from None
        # Both pipes have a thread, so that a ty that neither reads nor writes cannot block us.
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()
        threading.Thread(target=self._write, args=(self._process.stdin,), daemon=True).start()

    def initialize(self, options: Mapping[str, Any]) -> None:
        capabilities = {
            "general": {"positionEncodings": ["utf-8"]},
            # A client that pulls diagnostics is sent none that it does not ask for.
            "textDocument": {"hover": {"contentFormat": ["markdown"]}, "diagnostic": {}},
        }
        parameters = {
            "processId": os.getpid(),
            "capabilities": capabilities,
            "workspaceFolders": [{"uri": self._folder.as_uri(), "name": "erstwhile"}],
            "initializationOptions": options,
        }
        try:
            self.request("initialize", parameters)
        except TyFault as fault:
            raise TyUnavailable(str(fault)) from None
        self.notify("initialized", {})

    def notify(self, method: str, parameters: Mapping[str, Any]) -> None:
        self._send({"method": method, "params": parameters})

    def request(self, method: str, parameters: Mapping[str, Any]) -> Any:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": parameters})
        try:
            reply = self._inbox.get(timeout=self._patience)
        except queue.Empty:
            raise TyFault("ty stopped answering") from None
        if reply is None:
            raise TyFault("ty ended unexpectedly")
        if "error" in reply or reply.get("id") != self._last_id:
            raise TyFault("ty failed on this code")
        return reply.get("result")

    def stop(self) -> None:
        """ty holds nothing worth saving, and a polite shutdown only spends time on freeing memory."""
        self._process.kill()
        self._outbox.put(None)
        self._process.wait()

    def _send(self, message: Mapping[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._outbox.put(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while (data := self._outbox.get()) is not None:
                pipe.write(data)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError, ValueError), pipe:
            while isinstance(message := _next_message(pipe), dict):
                if "method" not in message:
                    self._inbox.put(message)
                elif "id" in message:
                    self._send({"id": message["id"], "result": None})
        self._inbox.put(None)


def _next_message(pipe: IO[bytes]) -> object:
    length = 0
    while header := pipe.readline().strip():
        name, _, value = header.partition(b":")
        if name.lower() == b"content-length":
            length = int(value)
    return json.loads(pipe.read(length))


def _binary() -> str:
    if chosen := os.environ.get("ERSTWHILE_TY"):
        return os.path.abspath(chosen)
    try:
        from ty import find_ty_bin

        return find_ty_bin()
    except (ImportError, FileNotFoundError):
        raise TyUnavailable("ty is not installed") from None


def _patience() -> float:
    try:
        seconds = float(os.environ.get("ERSTWHILE_TY_TIMEOUT", ""))
    except ValueError:
        return _PATIENCE
    return seconds if 0 < seconds < threading.TIMEOUT_MAX else _PATIENCE


def _variables(folder: Path) -> dict[str, str]:
    """Without PATH, PYTHONPATH, VIRTUAL_ENV or TY_*, nothing but our settings decides what ty reads or runs."""
    homes = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
    kept = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
    return {**kept, **dict.fromkeys(homes, str(folder)), "TY_MAX_PARALLELISM": "1"}
