"""Vendors' responses and batch output, unwrapped to the model's reply. To add a vendor, add an entry to `VENDORS`."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ..base.failures import FailureCode
from ..base.values import to_json_type
from ..base.wording import show
from .annotations import TOOLS
from .calls import ARGUMENT_KEYS, CALL_HOLDERS, ToolCalls, arguments_of
from .messages import (
    TEXT_TYPES,
    Body,
    Unwrapped,
    as_object,
    as_objects,
    failed,
    from_items,
    from_message,
    stopped,
    word,
)
from .reasons import cut_short, describe_error
from .services import azure, content_understanding, document_ai, textract

NAMES_FOR_A_REPLY = ("reply", "response", "output", "completion", "content", "raw_reply", "raw_response", "result")
_SERVER_ID = re.compile(
    r"(?:chatcmpl|cmpl|resp|gen|lc_run)[-_]|(?:msg|toolu|call|fc|conv|batch_req)_|run-+[0-9a-f]{8}-"
)
_MISTRAL_ID = re.compile("[0-9a-f]{32}")
_BLOCK_TYPES = (*TEXT_TYPES, "message", "reasoning", "thinking", "redacted_thinking", "refusal")
_HOLDERS_OF_A_MODEL = ("run", "response", "body", "result", "message", "response_metadata", "modelOutput")
_GEMINI_MARKS = {"candidates", "usageMetadata", "usage_metadata", "promptFeedback", "prompt_feedback"}
_GEMINI_MARKS |= {"key", "request", "metadata"}  # Of batch output.
_NO_REPLY = "the response holds no reply"


class Vendor(NamedTuple):
    """How to read one vendor's responses. It is tried if a record has one of its `marks` that is not a field."""

    name: str
    marks: set[str]
    recognises: Callable[[Body], object]
    unwrap: Callable[[Body], Unwrapped]
    has_job_ids: bool = False  # Whether an `id` beside a `status` is the server's own, whatever it looks like.


def unwrap_response(record: Body, declared: Collection[str] = ()) -> Unwrapped | None:
    """A server's response as `{"id", "prediction", "error"}`, or None if the record is something else."""
    if not (marks := {key for key in RESPONSE_KEYS.intersection(record) if key not in declared}):
        return None
    for vendor in VENDORS:
        if not marks.isdisjoint(vendor.marks) and vendor.recognises(record):
            return _users_id(record, vendor.has_job_ids) | model_of(record) | vendor.unwrap(record)
    if (arguments := arguments_of(record, declared)) is not None:
        return _users_id(record) | {"prediction": ToolCalls([arguments], "")}
    if _is_assistants(record) and not any(key in declared and key not in ("id", "name") for key in record):
        return _users_id(record) | from_message(record)
    return None


def unwrap_list(given: list[Any]) -> Unwrapped | None:
    """A conversation that ends in the assistant's message, one message's blocks or calls, or a result's parts."""
    if not (items := as_objects(given)):
        return None
    if response := unwrap_parts(items):
        return response
    if all(map(_is_block, items)) and all(word(item.get("role")) in ("", "assistant") for item in items):
        return from_items(items)
    if "done" in items[-1] and len(items) > 1:
        return None  # The chunks of a stream, of which the last is only a part.
    return unwrap_response(items[-1]) if _is_assistants(items[-1]) or _is_langchain_message(items[-1]) else None


def unwrap_parts(given: list[Any]) -> Unwrapped | None:
    """A document service's long result, from the list of its parts. None if the list is something else."""
    parts = as_objects(given)
    if parts and all(map(textract.is_textract, parts)):
        return textract.textract(*parts)
    return document_ai.document_ai(*parts) if parts and all(map(document_ai.is_shard, parts)) else None


def model_of(body: Body, depth: int = 0) -> Unwrapped:
    """`{"model": name}` if a response, a line of batch output or a record of `run` names the model that answered."""
    for key in ("model", "modelVersion", "model_version", "model_name"):
        if isinstance(name := body.get(key), str) and name:
            return {"model": name}
    holders = (body.get(key) for key in _HOLDERS_OF_A_MODEL if depth < 2)
    return next(filter(None, (model_of(each, depth + 1) for each in holders if isinstance(each, dict))), {})


def _users_id(record: Body, has_job_ids: bool = False) -> Unwrapped:
    """The id of the case that a response answers. The server's own id for its response does not count."""
    if record.get("custom_id") is not None:
        return {"id": record["custom_id"]}
    given = None if "lc" in record else record.get("id")  # LangChain names a class there.
    if isinstance(given, str) and (
        _SERVER_ID.match(given)
        or ("choices" in record and _MISTRAL_ID.fullmatch(given))
        or (has_job_ids and "status" in record)
    ):
        return {"id": None, "response_id": given}  # If it was the user's after all, the check on order sees it.
    return {"id": given}


def _is_assistants(message: Body) -> bool:
    has_content = not message.keys().isdisjoint(("content", "parts", "tool_calls", "function_call", "refusal"))
    return has_content and word(message.get("role")) in ("assistant", "model")


def _is_block(item: Body) -> bool:
    is_untyped = item.keys() <= {"text", "thought", "thoughtSignature", "reasoningContent"} or "thought" in item
    return is_untyped or word(item.get("type")) in _BLOCK_TYPES or arguments_of(item) is not None


def _inner(body: Any) -> Unwrapped:
    """The response inside a line of batch output. That cannot be another such line, so nesting has an end."""
    body = as_object(body)
    if body.get("error"):
        return failed(body["error"])
    body = {
        key: each for key, each in body.items() if key not in ("custom_id", "key", "metadata", "recordId", "request")
    }
    return {key: each for key, each in (unwrap_response(body) or failed(_NO_REPLY)).items() if key != "id"}


def _is_openai(body: Body) -> bool:
    if "custom_id" in body and "response" in body and _is_openai_batch(body):
        return True
    choice = next(iter(as_objects(body.get("choices"))), {})
    return (
        not choice.keys().isdisjoint(("message", "finish_reason"))
        or word(body.get("object")) in ("chat.completion", "response", "error")
        or any(map(_is_output_item, as_objects(body.get("output")) + as_objects(body.get("outputs"))))
        or ("finish_reason" in body and _is_assistants(as_object(body.get("message"))))
    )


def _is_output_item(item: Body) -> bool:
    kind = word(item.get("type"))
    return (kind in ("message", "message.output") and "content" in item) or kind in ("function_call", "function.call")


def _is_openai_batch(line: Body) -> bool:
    response = line.get("response")
    return bool(line.get("error")) if response is None else not {"body", "status_code"}.isdisjoint(as_object(response))


def _openai(body: Body) -> Unwrapped:
    if body.get("error") or word(body.get("object")) == "error":
        return failed(body.get("error") or body)
    if "custom_id" in body and _is_openai_batch(body):
        response = as_object(body["response"])
        if response.get("status_code") not in (200, None) and not as_object(response.get("body")).get("error"):
            return failed(f"the server answered with status {show(response['status_code'])}")
        return _inner(response.get("body"))
    if outputs := as_objects(body.get("outputs")):  # Mistral's conversations.
        calls = [item for item in outputs if word(item.get("type")) == "function.call"]
        said = [item for item in outputs if word(item.get("type")) == "message.output"]
        return from_message({"content": said[-1].get("content") if said else "", "tool_calls": calls})
    if "choices" not in body and "message" not in body:
        if word(body.get("status")) not in ("completed", ""):
            return failed(cut_short(f" ({describe_error(body['status'])})"))
        return from_items(as_objects(body.get("output")))
    choice = next(iter(as_objects(body.get("choices"))), body)
    if choice.get("error"):  # A router's provider broke off after the reply had begun.
        return failed(choice["error"])
    message = as_object(choice.get("message")) or {"content": choice.get("text")}
    return (None if message.get("refusal") else stopped(choice)) or from_message(message)


def _is_anthropic(body: Body) -> bool:
    if "custom_id" in body and word(as_object(body.get("result")).get("type")):
        return word(as_object(body["result"])["type"]) in ("succeeded", "errored", "canceled", "expired")
    return "stop_reason" in body and _is_assistants(body)


def _anthropic(body: Body) -> Unwrapped:
    if "stop_reason" in body:
        return from_message(body)
    result = as_object(body["result"])
    if (kind := word(result.get("type"))) == "succeeded":
        return from_message(as_object(result.get("message")))
    return failed(result.get("error") or f"the request ended as {show(kind)}")


def _is_gemini_body(body: Body) -> bool:
    candidate = next(iter(as_objects(body.get("candidates"))), {})
    feedback = as_object(body.get("promptFeedback") or body.get("prompt_feedback"))
    return bool(
        "parts" in as_object(candidate.get("content"))
        or candidate.keys() & {"finishReason", "finish_reason"}
        or feedback.keys() & {"blockReason", "block_reason"}
    )


def _gemini_id(line: Body) -> Unwrapped:
    """The user's id for a batch line: its `key`, or for an inlined response the one in its metadata."""
    holder = line if line.keys() & {"key", "id", "custom_id"} else as_object(line.get("metadata"))
    return {"id": holder["key"]} if "key" in holder else {}


def _is_gemini(body: Body) -> bool:
    is_batch_line = _gemini_id(body) or "contents" in as_object(body.get("request"))
    is_bare = body.keys() <= {"key", "metadata", "error", "status", "response"}
    has_failed = (is_bare and (body.get("error") or as_object(body.get("status")))) or (
        "request" in body and body.get("status")
    )
    return _is_gemini_body(body) or bool(
        is_batch_line and (has_failed or _is_gemini_body(as_object(body.get("response"))))
    )


def _gemini(body: Body) -> Unwrapped:
    if not _is_gemini_body(body):
        error = body.get("error") or (not body.get("response") and body.get("status"))
        return _gemini_id(body) | (failed(error) if error else _inner(body.get("response")))
    feedback = as_object(body.get("promptFeedback") or body.get("prompt_feedback"))
    if reason := feedback.get("blockReason") or feedback.get("block_reason"):
        return failed(f"the prompt was blocked ({word(reason)})", FailureCode.REFUSED)
    candidate = next(iter(as_objects(body.get("candidates"))), {})
    reason = candidate.get("finishReason") or candidate.get("finish_reason")
    if word(reason) not in ("", "stop", "finish_reason_unspecified") or (type(reason) is int and reason > 1):
        return stopped(candidate) or failed(
            f"the reply was blocked or stopped ({word(reason) or show(reason)})", FailureCode.REFUSED
        )
    return from_message(as_object(candidate.get("content")))


def _is_interaction(body: Body) -> bool:
    return "status" in body and (
        word(body.get("object")) == "interaction"
        or "previous_interaction_id" in body
        or {"created", "updated", "output_text"} <= body.keys()  # The SDK's dump of one that has no steps.
        or ("steps" in body and "total_input_tokens" in as_object(body.get("usage")))
        or any(word(step.get("type")) in ("model_output", "user_input") for step in as_objects(body.get("steps")))
    )


def _interaction(body: Body) -> Unwrapped:
    """Gemini's Interactions. The reply is what the model wrote after the last input or result of a tool."""
    blocks: list[Body] = []
    for step in as_objects(body.get("steps")):
        if (kind := word(step.get("type"))) == "model_output":
            blocks += [step] if step.get("error") else as_objects(step.get("content"))
        elif kind == "function_call":
            blocks.append(step)
        elif kind != "thought":
            blocks = []
    error = next((block["error"] for block in blocks if block.get("error")), None)
    if (status := word(body["status"])) not in ("completed", "requires_action"):  # The latter waits on a tool call.
        error = error or body.get("error") or next(iter(as_objects(body.get("errors"))), None)
        error = error or (
            f"the interaction has the status {status}" if status == "failed" else cut_short(f" ({status})")
        )
    return failed(error) if error else from_items(blocks)


def _is_mistral_ocr(body: Body) -> bool:
    has_usage = "pages_processed" in as_object(body.get("usage_info"))
    return has_usage or ("document_annotation" in body and isinstance(body.get("pages"), list))


def _mistral_ocr(body: Body) -> Unwrapped:
    if annotation := to_json_type(body.get("document_annotation")):
        return {"prediction": annotation}
    return failed("the Mistral OCR response holds no document annotation", FailureCode.OTHER_FIELDS)


def _is_bedrock(body: Body) -> bool:
    return (
        ("recordId" in body and not body.keys().isdisjoint(("modelInput", "modelOutput", "error")))
        or _is_assistants(as_object(as_object(body.get("output")).get("message")))
        or ("generation" in body and "stop_reason" in body)
        or any("outputText" in result for result in as_objects(body.get("results")))
        or any({"text", "stop_reason"} <= output.keys() for output in as_objects(body.get("outputs")))
    )


def _bedrock(body: Body) -> Unwrapped:
    if "recordId" in body:
        error = body.get("error")
        return {"id": body["recordId"]} | (failed(error) if error else _inner(body.get("modelOutput")))
    if "output" in body:
        return stopped(body) or from_message(as_object(as_object(body["output"]).get("message")))
    # InvokeModel, for Titan, Mistral and Llama.
    result = next(iter(as_objects(body.get("results") or body.get("outputs"))), body)
    return stopped(result) or {"prediction": result.get("outputText") or result.get("text") or result.get("generation")}


def _is_ollama(body: Body) -> bool:
    has_reply = isinstance(body.get("response"), str) or _is_assistants(as_object(body.get("message")))
    return has_reply and (isinstance(body.get("done"), bool) or "done_reason" in body)


def _ollama(body: Body) -> Unwrapped:
    if body.get("done") is False:
        return failed(cut_short(" (not done)"))
    return stopped(body) or from_message(as_object(body.get("message")) or {"content": body.get("response")})


def _is_langchain_message(body: Body) -> bool:
    is_saved = "content" in as_object(body.get("data")) and len(body) == 2
    return word(body.get("type")) in ("ai", "aimessagechunk") and ("content" in body or is_saved)


def _is_langchain(body: Body) -> bool:
    is_dumped = "lc" in body and word(as_object(body.get("kwargs")).get("type")) == "ai"
    is_result = {"raw", "parsed"} <= body.keys() and ("parsing_error" in body or "content" in as_object(body["raw"]))
    return is_result or _is_langchain_message(body) or is_dumped


def _langchain(body: Body) -> Unwrapped:
    if body.get("parsing_error"):
        return failed(f"the reply could not be parsed: {describe_error(str(body['parsing_error']))}")
    message = as_object(body.get("raw", body))
    message = as_object(message.get("kwargs") or message.get("data")) or message
    about, extra = as_object(message.get("response_metadata")), as_object(message.get("additional_kwargs"))
    if failure := stopped(about) or stopped({"stop_reason": about.get("status")}):
        return failure
    whole = from_message(extra | {key: each for key, each in message.items() if each})
    # `parsed` is only the first of several calls.
    if body.get("parsed") is None or len(as_objects(message.get("tool_calls"))) > 1:
        return whole
    return {"prediction": body["parsed"]}


VENDORS = (
    Vendor("OpenAI and Mistral", {"choices", "output", "object", "custom_id", "finish_reason"}, _is_openai, _openai),
    Vendor("Anthropic", {"stop_reason", "custom_id"}, _is_anthropic, _anthropic),
    Vendor("Gemini", _GEMINI_MARKS, _is_gemini, _gemini),
    Vendor(
        "Gemini's Interactions",
        {"steps", "usage", "object", "output_text"},
        _is_interaction,
        _interaction,
        has_job_ids=True,
    ),
    Vendor("Mistral OCR", {"document_annotation", "usage_info"}, _is_mistral_ocr, _mistral_ocr),
    Vendor("Bedrock", {"output", "stopReason", "recordId", "generation", "results", "outputs"}, _is_bedrock, _bedrock),
    Vendor("Ollama", {"done", "done_reason"}, _is_ollama, _ollama),
    Vendor("LangChain", {"parsed", "response_metadata", "content", "data", "lc"}, _is_langchain, _langchain),
    Vendor("Textract", textract.MARKS, textract.is_textract, textract.textract),
    Vendor("Document AI", document_ai.MARKS, document_ai.is_document_ai, document_ai.document_ai),
    Vendor("Azure Document Intelligence", azure.MARKS, azure.is_azure, azure.azure),
    Vendor(
        "Azure Content Understanding",
        content_understanding.MARKS,
        content_understanding.is_content_understanding,
        content_understanding.content_understanding,
        has_job_ids=True,
    ),
    *(Vendor(tool.name, tool.marks, tool.recognises, tool.prediction) for tool in TOOLS),
)
RESPONSE_KEYS = frozenset({"response", "role"}).union(ARGUMENT_KEYS, CALL_HOLDERS, *(each.marks for each in VENDORS))
