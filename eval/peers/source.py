"""Asks the Go program whether a value is in a source, so that a peer has the very check that redraft has."""

import json
import subprocess
from typing import Any


class SourceCheck:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(
            [*command, "-check-source"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __call__(self, source: str, value: Any) -> Any:
        """Returns the value, or raises the ValueError that pydantic reports to the model."""
        print(json.dumps({"source": source, "value": value}, default=str), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError("the source check has ended")
        if error := json.loads(answer):
            raise ValueError(error)
        return value
