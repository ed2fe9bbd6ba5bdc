"""Drives the official SDKs through "redraft serve" to a loopback provider.

    pip install openai anthropic; npm install openai
    python sdks.py PATH_OF_REDRAFT

Node looks for its package in NODE_PATH too.
"""

import json
import pathlib
import subprocess
import sys

import anthropic
import openai

from harness import RIGHT, SCHEMA, provider, proxy

QUESTION = "Acme's invoice is paid. File it."

# Each case is a model of the provider's, whether to stream, whether to offer a tool, and what must come of it.
CASES = [
    (model, stream, tools, want)
    for model, want in [("right", RIGHT), ("mended", RIGHT), ("wrong", "422")]
    for stream in (False, True)
    for tools in (False, True)
] + [("slow-mended", True, False, RIGHT), ("slow-mended", True, True, RIGHT), ("slow-wrong", True, False, "error event")]


def ask_openai(url, model, stream, tools, question=QUESTION, **more):
    chat = openai.OpenAI(base_url=url + "/v1", api_key="none", max_retries=0).chat.completions
    request = {"model": model, "messages": [{"role": "user", "content": question}], **more}
    if tools:
        request["tools"] = [{"type": "function", "function": {"name": "file", "parameters": SCHEMA}}]
    else:
        request["response_format"] = {"type": "json_schema", "json_schema": {"name": "invoice", "schema": SCHEMA}}
    if stream:
        with chat.stream(**request) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = chat.create(**request).choices[0].message
    return json.loads(message.tool_calls[0].function.arguments if tools else message.content)


def ask_anthropic(url, model, stream, tools, question=QUESTION, **more):
    messages = anthropic.Anthropic(base_url=url, api_key="none", max_retries=0).messages
    request = {"model": model, "max_tokens": 60, "messages": [{"role": "user", "content": question}], **more}
    if tools:
        request["tools"] = [{"name": "file", "input_schema": SCHEMA}]
    else:
        request["output_config"] = {"format": {"type": "json_schema", "schema": SCHEMA}}
    if stream:
        with messages.stream(**request) as events:
            block = events.get_final_message().content[-1]
    else:
        block = messages.create(**request).content[-1]
    return block.input if tools else json.loads(block.text)


def ask_node(url, model, stream, tools, question=QUESTION, **more):
    case = {"url": url, "model": model, "stream": stream, "tools": tools, "question": question, "schema": SCHEMA, "more": more}
    script = pathlib.Path(__file__).with_name("openai.cjs")
    answer = json.loads(subprocess.check_output(["node", script, json.dumps(case)]))
    return answer["value"] if "value" in answer else rejection(answer.get("status"), answer["message"])


def rejection(status, message):
    if "output rejected" not in message:
        return message
    return "error event" if status in (None, 200) else str(status)


def outcome(ask, *args, **more):
    try:
        return ask(*args, **more)
    except (openai.APIError, anthropic.APIError) as error:
        return rejection(getattr(error, "status_code", None), str(error))


def main():
    failed, upstream = 0, provider()
    with proxy(sys.argv[1], upstream) as usual, proxy(sys.argv[1], upstream, "-keep-alive", "200ms") as impatient:
        for ask in (ask_openai, ask_anthropic, ask_node):
            for model, stream, tools, want in CASES:
                got = outcome(ask, (impatient if model.startswith("slow-") else usual).url, model, stream, tools)
                failed += got != want
                print("ok  " if got == want else "FAIL", ask.__name__, model, f"{stream=} {tools=}", got)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
