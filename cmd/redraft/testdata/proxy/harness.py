"""A loopback provider and "redraft serve", for the scripts beside this file."""

import contextlib
import http.server
import json
import subprocess
import threading
import time

RIGHT = {"vendor": "Acme", "status": "paid"}
SCHEMA = {
    "type": "object",
    "properties": {"vendor": {"type": "string"}, "status": {"type": "string", "enum": ["open", "paid"]}},
    "required": ["vendor", "status"],
    "additionalProperties": False,
}


class Provider(http.server.BaseHTTPRequestHandler):
    """Speaks Chat Completions and Messages. The model's name says how it behaves:
    "right" at once, "mended" when asked again, or "wrong" always. With "slow-" before
    that it stalls in mid-reply. The vendor is the request's X-Request-Id, if it has one."""

    protocol_version = "HTTP/1.1"
    stall = 1.0

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, is_reask = request["model"], "Your previous output failed" in json.dumps(request["messages"])
        vendor = self.headers.get("X-Request-Id", "Acme")
        is_right = model.endswith("right") or model.endswith("mended") and is_reask
        value = json.dumps({"vendor": vendor, "status": "paid" if is_right else "settled"})
        api = messages if self.path.endswith("/messages") else chat
        whole, events = api(value, "tools" in request)
        body = ("".join(events) if request.get("stream") else json.dumps(whole)).encode()

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:20])
        time.sleep(self.stall if model.startswith("slow-") and not is_reask else 0)
        self.wfile.write(body[20:])


def chat(value, calls):
    message, reason = {"role": "assistant", "content": value}, "stop"
    if calls:
        call = {"index": 0, "id": "c1", "type": "function", "function": {"name": "file", "arguments": value}}
        message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"

    def body(kind, **choice):
        return {"id": "r1", "object": kind, "created": 1, "model": "m", "choices": [{"index": 0, **choice}]}

    chunks = [body("chat.completion.chunk", delta=message), body("chat.completion.chunk", delta={}, finish_reason=reason)]
    events = [f"data: {json.dumps(chunk)}\n\n" for chunk in chunks] + ["data: [DONE]\n\n"]
    return body("chat.completion", message=message, finish_reason=reason), events


def messages(value, calls):
    start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": value}
    block, reason = {**start, "text": value}, "end_turn"
    if calls:
        start, delta = {"type": "tool_use", "id": "c1", "name": "file", "input": {}}, {"type": "input_json_delta", "partial_json": value}
        block, reason = {**start, "input": json.loads(value)}, "tool_use"
    usage = {"input_tokens": 10, "output_tokens": 5}
    empty = {"id": "r1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    events = [
        {"type": "message_start", "message": empty},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]
    return {**empty, "content": [block], "stop_reason": reason}, [f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events]


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128


def provider():
    """Starts a Provider, and returns its URL."""
    server = Server(("127.0.0.1", 0), Provider)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


@contextlib.contextmanager
def proxy(binary, upstream, *flags, log=subprocess.DEVNULL):
    """Yields the process of a proxy, with its address as "url"."""
    command = [binary, "serve", "-listen", ":0", "-upstream", upstream, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            process.url = process.stdout.readline().split()[2]
            yield process
        finally:
            process.terminate()
