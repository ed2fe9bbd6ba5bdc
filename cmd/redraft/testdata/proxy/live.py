"""Drives the SDKs of sdks.py through "redraft serve" to a real server, and prints what came of each request.

    python live.py PATH_OF_REDRAFT http://127.0.0.1:8089/v1 MODEL

The server must speak Chat Completions and Messages, as llama-server does. What a model answers is not asserted.
"""

import pathlib
import sys
import tempfile

from harness import proxy
from sdks import ask_anthropic, ask_node, ask_openai, outcome

# The model cannot know the first rule before it is asked again, and no vendor meets the second.
SPECS = {
    "capitals": "criteria: [{match: '^[A-Z]+$', at: [/vendor], expected: 'the name in capital letters'}]",
    "impossible": "criteria: [{chars: {min: 500}, at: [/vendor]}]",
}

# Each case is a name, an SDK, whether to stream, whether to offer a tool, and more members of the request.
CASES = [
    ("plain", ask_openai, False, False, {"max_tokens": 40}),
    ("streamed", ask_node, True, False, {"max_tokens": 40}),
    ("Messages, streamed", ask_anthropic, True, False, {}),
    ("re-ask", ask_openai, True, False, {"max_tokens": 40, "extra_headers": {"Redraft-Spec": "capitals"}}),
    ("422", ask_anthropic, False, False, {"extra_headers": {"Redraft-Spec": "impossible"}}),
    ("call, streamed", ask_node, True, True, {"max_tokens": 60, "tool_choice": "required"}),
    ("Messages, call", ask_anthropic, False, True, {"tool_choice": {"type": "any"}}),
]


def main():
    binary, upstream, model = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for name, spec in SPECS.items():
            pathlib.Path(folder, name + ".yaml").write_text(spec)
        saved = pathlib.Path(folder, "reports.jsonl")
        # With so short a time, every stream shows signs of life.
        with proxy(binary, upstream, "-specs", folder, "-reports", saved, "-keep-alive", "200ms") as served:
            for name, ask, stream, tools, more in CASES:
                print(name, ask.__name__, outcome(ask, served.url, model, stream, tools, **more))
                print("   ", *saved.read_text().splitlines()[-1:], flush=True)


if __name__ == "__main__":
    main()
