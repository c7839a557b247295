"""A stand-in for a language model's server, whose replies have the shapes that vLLM, llama.cpp and Ollama document."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import log

SERVERS = ("vllm", "llama.cpp", "ollama")


def completion(server, tokens, *, logprobs=True, **message):
    """`tokens` has, for each one that was generated, the probabilities of its alternatives, the chosen one first."""

    def entry(token, p):
        if server == "llama.cpp":
            return {"id": 7, "token": token, "bytes": list(token.encode()), "logprob": log(p) if p else None}
        return {"token": token, "logprob": log(p) if p else -9999.0, "bytes": list(token.encode())}

    listed = [[entry(*one) for one in position.items()] for position in tokens]
    message = {"role": "assistant", "content": "".join(one[0]["token"] for one in listed)} | message
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    if server == "vllm":
        choice |= {"logprobs": None, "stop_reason": None, "token_ids": None}
        choice["message"] = {"refusal": None, "tool_calls": [], "reasoning": None} | message
        reply |= {"prompt_logprobs": None, "system_fingerprint": None}
    else:
        reply |= {"system_fingerprint": "fp_ollama"} if server == "ollama" else {"timings": {"prompt_n": 9}}
    if logprobs:
        choice["logprobs"] = {"content": [one[0] | {"top_logprobs": one} for one in listed]}
    return reply | {"usage": {"prompt_tokens": 9, "completion_tokens": len(tokens), "total_tokens": 10}}


def says(p):
    """A reply that gives yes this probability."""
    return 200, completion("vllm", [dict(sorted({"Yes": p, "No": 1 - p}.items(), key=lambda one: -one[1]))])


def excerpt_in(request):
    return json.loads(request["messages"][1]["content"].partition("\n")[0].removeprefix("Excerpt: "))


class MockJudge(ThreadingHTTPServer):
    """On loopback. `reply` takes a request's JSON, and gives a status, a body and any headers."""

    def __init__(self, reply=lambda _: says(0.8)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.keys = reply, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A worker that is killed hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["authorization"])
        status, body, *headers = (
            self.server.reply(request) if self.path == "/v1/chat/completions" else (404, {})
        )
        data = json.dumps(body).encode()
        self.send_response(status)
        for header in (*headers, ("content-length", str(len(data)))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Quiet."""
