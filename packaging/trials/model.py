"""A model that follows a script, and speaks the protocols of Anthropic, OpenAI and Google."""

import json
import secrets
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

ADDRESS = ("127.0.0.1", 8642)
URL = f"http://{ADDRESS[0]}:{ADDRESS[1]}"
# The prompts tell the agent's requests from its subagent's.
AGENT_PROMPT = "Tend the plan."
SUBAGENT_PROMPT = "Help with the plan."
# An agent that a hook holds in a loop would never end otherwise.
MOST_REQUESTS = 20


@dataclass
class ToolCall:
    tool: str
    arguments: Json


@dataclass
class Answer:
    text: str


Step = ToolCall | Answer


class ScriptedModel(ThreadingHTTPServer):
    """Gives the agent the script's steps in order, and then the last answer for ever. A subagent gets only that answer."""

    def __init__(self) -> None:
        super().__init__(ADDRESS, RequestHandler)
        self.follow([], "Done.")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def follow(self, steps: Sequence[Step], last_answer: str) -> None:
        self.steps = list(steps)
        self.last_answer = Answer(last_answer)
        self.requests: list[str] = []

    def next_step(self, request: str) -> Step:
        # A request with no tools is the client's own, as for a title.
        if not json.loads(request).get("tools"):
            return self.last_answer
        self.requests.append(request)
        is_subagent = SUBAGENT_PROMPT in request and AGENT_PROMPT not in request
        if is_subagent or not self.steps:
            return self.last_answer
        return self.steps.pop(0)


class RequestHandler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"])).decode()
        step = self.server.next_step(request)
        if len(self.server.requests) > MOST_REQUESTS:
            self.send_error(400, "the agent is in a loop")
            return
        if "/messages" in self.path:
            events = anthropic_events(step)
        elif "/responses" in self.path:
            events = openai_events(step)
        else:
            events = google_events(step)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            if "type" in event:
                self.wfile.write(f"event: {event['type']}\n".encode())
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        """Keeps the requests out of the trials' output."""


def new_id() -> str:
    return f"id_{secrets.token_hex(8)}"


def anthropic_events(step: Step) -> Iterator[Json]:
    block: Json
    if isinstance(step, ToolCall):
        block = {"type": "tool_use", "id": new_id(), "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        stop_reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step.text}
        stop_reason = "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"type": "message", "id": new_id(), "role": "assistant", "model": "mock", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai_events(step: Step) -> Iterator[Json]:
    item: Json
    if isinstance(step, ToolCall):
        arguments = json.dumps(step.arguments)
        item = {"type": "function_call", "call_id": new_id(), "name": step.tool, "arguments": arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": new_id()}}


def google_events(step: Step) -> Iterator[Json]:
    part: Json
    if isinstance(step, ToolCall):
        part = {"functionCall": {"id": new_id(), "name": step.tool, "args": step.arguments}}
    else:
        part = {"text": step.text}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
