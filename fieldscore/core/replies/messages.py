"""What vendors share: a message, its blocks of content, and the reason that it stopped."""

from typing import Any

from ..base.failures import Failure, FailureCode
from ..base.values import to_json_type
from .calls import ARGUMENT_KEYS, ToolCalls, arguments_of
from .reasons import cut_short, describe_error, reported

Body = dict[Any, Any]
Unwrapped = dict[str, Any]  # "prediction", with "error" if it failed and "id" if the user's id is known.

_CUT = frozenset({"length", "model_length", "max_tokens", "model_context_window_exceeded", "pause_turn", "incomplete"})
_BLOCKED = frozenset(
    {"content_filter", "content_filtered", "guardrail_intervened", "refusal", "error", "abort", "safety", "recitation"}
    | {"blocklist", "prohibited_content", "spii", "language", "other", "malformed_function_call"}
    | {"unexpected_tool_call", "too_many_tool_calls", "malformed_model_output", "malformed_tool_use"}
    | {"schema_enforcement_failed", "malformed_response", "missing_thought_signature"}
)
_STOP_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "completionReason")
TEXT_TYPES = ("text", "output_text")


def as_object(value: Any) -> Body:
    value = to_json_type(value)
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Body]:
    value = to_json_type(value)
    return list(filter(None, map(as_object, value))) if isinstance(value, list) else []


def word(value: Any) -> str:
    """A type or status, which an SDK may hold as an enum."""
    value = to_json_type(value)
    return value.lower() if isinstance(value, str) else ""


def failed(reason: Any, code: FailureCode | None = None) -> Unwrapped:
    """A failed prediction. `reason` is our own text with its `code`, or else a `Failure` or a server's error."""
    return {"prediction": None, "error": Failure(code, reason) if code else reported(reason)}


def stopped(body: Body) -> Unwrapped | None:
    """The failure, if this says that the model did not finish."""
    for reason in map(word, map(body.get, _STOP_KEYS)):
        if reason in _CUT or reason == "content_filter":
            return failed(cut_short(f" ({reason})"))
        if reason in _BLOCKED:
            how = "refused" if reason == "refusal" else "blocked or stopped"
            return failed(f"the reply was {how} ({reason})", FailureCode.REFUSED)
    return None


def from_message(message: Body) -> Unwrapped:
    if message.get("refusal"):
        return failed(f"the model refused: {describe_error(message['refusal'])}", FailureCode.REFUSED)
    calls = [*as_objects(message.get("tool_calls")), *as_objects(message.get("invalid_tool_calls"))]
    calls = calls or as_objects([message.get("function_call")])
    inner = (as_object(call.get("function") or call.get("custom")) or call for call in calls)
    arguments = [call[key] for call in inner for key in ARGUMENT_KEYS.intersection(call) if call[key] not in (None, "")]
    content = to_json_type(message.get("content", message.get("parts")))
    if isinstance(content, dict) and not arguments:
        return stopped(message) or {"prediction": content}
    return stopped(message) or from_blocks(content if isinstance(content, list) else [content], arguments)


def from_blocks(blocks: list[Any], calls: list[Any]) -> Unwrapped:
    """The reply in a list of content blocks. Only text and tool calls are read, so reasoning is left out."""
    texts, calls = [], list(calls)
    for given in blocks:
        block = {"text": given} if isinstance(given, str) else as_object(given)
        kind = word(block.get("type"))
        if block.get("refusal"):
            return failed(f"the model refused: {describe_error(block['refusal'])}", FailureCode.REFUSED)
        if word(block.get("status")) == "incomplete":
            return failed(cut_short(" (incomplete)"))
        if block.get("thought") or kind in ("server_tool_use", "mcp_tool_use", "mcp_call"):
            continue
        if (arguments := arguments_of(block)) is not None:
            calls.append(arguments)
        elif kind in ("", *TEXT_TYPES) and isinstance(block.get("text"), str):
            texts.append(block["text"])
        elif cited := as_object(block.get("citationsContent")):  # Bedrock's. Its `citations` quote the document.
            texts += [each["text"] for each in as_objects(cited.get("content")) if isinstance(each.get("text"), str)]
    return {"prediction": ToolCalls(calls, "".join(texts)) if calls else "".join(texts)}


def from_items(items: list[Body]) -> Unwrapped:
    """The reply in a list of blocks and messages. Commentary, which precedes the answer, is left out."""
    items = [item for item in items if word(item.get("phase")) != "commentary"]
    inner = (
        [item, *as_objects(item.get("content"))] if word(item.get("type")) == "message" else [item] for item in items
    )
    return from_blocks([block for blocks in inner for block in blocks], [])
