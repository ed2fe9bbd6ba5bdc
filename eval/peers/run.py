"""Runs a peer on the tasks of `go run ./eval -export`, with one retry.

Each peer writes its own prompt, in its mode that leaves decoding unconstrained.
Answers are appended to a file, so a run resumes; `go run ./eval -peers` scores them.
"""

import argparse
import asyncio
import json
import os
import shlex
import sys
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

from models import Json, model_for
from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai import Agent, PromptedOutput, UnexpectedModelBehavior
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from source import SourceCheck


class Meter:
    """Counts a client's calls and tokens as the server reports them."""

    def __init__(self, client: AsyncOpenAI) -> None:
        self.calls = self.tokens = self.output_tokens = 0
        self.error: Exception | None = None
        self.create = client.chat.completions.create
        client.chat.completions.create = self.counted

    async def counted(self, **request: Any) -> Any:
        try:
            if request.get("response_format") or request.get("tools"):
                raise RuntimeError("the peer asked the server to constrain decoding")
            response = await self.create(**request)
        except Exception as error:
            self.error = error  # a peer may report it as a failed answer
            raise
        self.calls += 1
        self.tokens += response.usage.prompt_tokens + response.usage.completion_tokens
        self.output_tokens += response.usage.completion_tokens
        return response


async def ask_instructor(client: AsyncOpenAI, task: Json, args: argparse.Namespace) -> BaseModel | None:
    import instructor  # only this peer needs it

    try:
        return await instructor.from_openai(client, mode=instructor.Mode.MD_JSON).create(
            model=args.model,
            response_model=model_for(task, args.check_source),
            messages=[{"role": "user", "content": task["prompt"]}],
            max_retries=1,
            strict=False,
            temperature=0,
            max_tokens=task.get("max_tokens", args.max_tokens),
        )
    except (instructor.core.InstructorRetryException, instructor.core.IncompleteOutputException):
        return None


async def ask_pydantic_ai(client: AsyncOpenAI, task: Json, args: argparse.Namespace) -> BaseModel | None:
    model = OpenAIChatModel(
        args.model,
        provider=OpenAIProvider(openai_client=client),
        profile={"supports_json_object_output": False},
        settings={"temperature": 0, "max_tokens": task.get("max_tokens", args.max_tokens)},
    )
    agent = Agent(model, output_type=PromptedOutput(model_for(task, args.check_source)), retries=1)
    try:
        return (await agent.run(task["prompt"])).output
    except UnexpectedModelBehavior:
        return None


PEERS = {"instructor": ("instructor", ask_instructor), "pydantic-ai": ("pydantic-ai-slim", ask_pydantic_ai)}


async def answer(task: Json, args: argparse.Namespace) -> Json:
    key = os.environ.get("OPENAI_API_KEY", "none")
    async with AsyncOpenAI(base_url=args.url, api_key=key, timeout=3600, max_retries=0) as client:
        meter = Meter(client)
        value = await PEERS[args.peer][1](client, task, args)
    if meter.error:
        raise meter.error
    # A default or a null that pydantic supplies stands for an argument left out.
    output = "" if value is None else value.model_dump_json(exclude_unset=True, exclude_none=True)
    counts = {"calls": meter.calls, "tokens": meter.tokens, "output_tokens": meter.output_tokens}
    return {"id": task["id"], "output": output, **counts}


async def main(args: argparse.Namespace) -> None:
    tasks = [json.loads(line) for line in args.tasks.read_text().splitlines()]
    header = {"version": 1, "peer": args.peer, "release": version(PEERS[args.peer][0]), "model": args.model}
    path = args.recordings / "peers" / f"{args.peer}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(header) + "\n")
    found, *answers = map(json.loads, path.read_text().splitlines())
    if found != header:
        sys.exit(f"{path} holds another run: {found}")
    done = {a["id"] for a in answers}
    slots = asyncio.Semaphore(args.parallel)

    async def record(batch: list[Json]) -> None:
        async with slots:
            for task in batch:
                line = json.dumps(await answer(task, args))
                with path.open("a") as file:
                    file.write(line + "\n")
                done.add(task["id"])
                print(f"{len(done)}/{len(tasks)} {task['id']}", file=sys.stderr)

    # Tasks with one schema run in turn, so that the server's cache holds the prompt that states it.
    left = [task for task in tasks if task["id"] not in done]
    size = -(-len(left) // args.parallel)
    batches = []
    for _, group in groupby(left, key=lambda task: task["schema"]):
        alike = list(group)
        batches += [alike[start : start + size] for start in range(0, len(alike), size)]
    await asyncio.gather(*map(record, sorted(batches, key=len, reverse=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:8089/v1")
    parser.add_argument("--model", default="granite-3.3-2b-instruct-Q4_0")
    parser.add_argument("--recordings", type=Path, default=Path(__file__).parent.parent / "recordings")
    parser.add_argument("--max-tokens", type=int, default=400)
    parser.add_argument("--parallel", type=int, default=8)
    parser.add_argument("--eval", default="go run ./eval", help="the command that lends its source check")
    arguments = parser.parse_args()
    arguments.check_source = SourceCheck(shlex.split(arguments.eval))
    asyncio.run(main(arguments))
