"""A stand-in for a coding agent's language model: it runs the given commands, then says "Done"."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

from support.loopback import serving


@contextmanager
def scripted_model(*commands):
    """Speaks the APIs of Claude Code and Codex. `requests` keeps each turn's messages as text."""
    waiting, requests = list(commands), []

    def respond(request, body):
        path = request.path.partition("?")[0]
        if path not in _APIS:
            return 404, [], b""
        asked = json.loads(body)
        # A request without tools is the client's own, such as for a title.
        if is_turn := bool(asked.get("tools")):
            requests.append(json.dumps(asked.get("messages") or asked["input"], ensure_ascii=False))
        events = _APIS[path](waiting.pop(0) if is_turn and waiting else None, len(requests))
        stream = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
        return 200, [("Content-Type", "text/event-stream")], stream.encode()

    with serving(respond) as port:
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", requests=requests)


def _messages(command, turn):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done"}
    if command:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{turn}", "role": "assistant", "model": "scripted", "content": []}
    stop = {"stop_reason": "tool_use" if command else "end_turn"}
    return [
        {"type": "message_start", "message": {"type": "message", **message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(command, turn):
    text = [{"type": "output_text", "text": "Done"}]
    item = {"type": "message", "role": "assistant", "content": text}
    if command:
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        item = {"type": "function_call", "call_id": f"call_{turn}", **call}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{turn}"}},
    ]


_APIS = {"/v1/messages": _messages, "/responses": _responses}
