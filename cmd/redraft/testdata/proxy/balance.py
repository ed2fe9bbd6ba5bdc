"""Puts two copies of "redraft serve" behind nginx, on loopback, and stops one under load.

    python balance.py PATH_OF_REDRAFT

nginx is not told to send a POST again, so a request that a copy took and dropped shows as a 502.
"""

import collections
import concurrent.futures
import json
import pathlib
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request

from harness import SCHEMA, Provider, provider, proxy

CALLERS, REQUESTS = 32, 600

CONFIG = """
daemon off; master_process off; pid nginx.pid;
events {}
http {
  log_format copies $upstream_addr;
  access_log access.log copies; client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  upstream redraft { server %s; server %s; }
  server {
    listen 127.0.0.1:%d;
    location / { proxy_pass http://redraft; proxy_http_version 1.1; proxy_buffering off; proxy_read_timeout 11m; client_max_body_size 64m; }
  }
}
"""


def ask(port, n):
    """Each reply must be mended, and must carry its own request's id."""
    request = {
        "model": "slow-mended", "stream": n % 2 == 1, "messages": [{"role": "user", "content": "File it."}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "invoice", "schema": SCHEMA}},
    }
    post = urllib.request.Request(f"http://127.0.0.1:{port}/v1/chat/completions", json.dumps(request).encode(), {"X-Request-Id": f"r{n}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(post, timeout=60) as response:
            body = response.read().decode()
    except urllib.error.HTTPError as error:
        return f"status {error.code}"
    if request["stream"]:
        chunks = [json.loads(line[5:]) for line in body.splitlines() if line.startswith("data: {")]
        if any("error" in chunk for chunk in chunks):
            return "error event"
        text = "".join(chunk["choices"][0]["delta"].get("content") or "" for chunk in chunks)
    else:
        text = json.loads(body)["choices"][0]["message"]["content"]
    return "right" if json.loads(text) == {"vendor": f"r{n}", "status": "paid"} else "wrong"


def main():
    Provider.stall, upstream = 0.3, provider()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ("-keep-alive", "100ms")
    with proxy(sys.argv[1], upstream, *flags) as first, proxy(sys.argv[1], upstream, *flags) as second, tempfile.TemporaryDirectory() as folder:
        addresses = [copy.url.removeprefix("http://") for copy in (first, second)]
        pathlib.Path(folder, "nginx.conf").write_text(CONFIG % (*addresses, port))
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
            try:
                time.sleep(1)
                with concurrent.futures.ThreadPoolExecutor(CALLERS) as callers:
                    results = [callers.submit(ask, port, n) for n in range(REQUESTS)]
                    results[REQUESTS // 3].result()
                    first.terminate()
                    outcomes = collections.Counter(result.result() for result in results)
            finally:
                nginx.terminate()
        served = collections.Counter(line.split()[-1] for line in pathlib.Path(folder, "access.log").read_text().splitlines())
        print(dict(outcomes), "served by each copy:", [served[a] for a in addresses], "exit code of the stopped one:", first.wait())
        return 0 if outcomes["right"] == REQUESTS and first.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
