"""Reasoning that the prompt opened, as DeepSeek-R1's template does, so that a completion shows no start of it."""

import re
from typing import Any

from fieldscore.core.replies import reasoning
from fieldscore.core.replies.messages import as_objects

_START_AT_THE_END = re.compile(rf"(?:{reasoning.START})\s*\Z", reasoning.FLAGS)
_TAIL = 300  # Characters, which hold the longest mark.


def ends_inside_reasoning(prompt: Any, completion: Any, token_ids: Any, trainer: Any) -> bool:
    """Whether the prompt opens the model's reasoning and the completion never closes it. `trainer` may be None."""
    tokenizer = getattr(trainer, "processing_class", None)
    if not isinstance(prompt, str):
        last = next(reversed(as_objects(prompt)), {})
        if last.get("role") == "assistant":
            prompt = str(last.get("content"))
        elif last and tokenizer is not None:
            options = getattr(trainer, "chat_template_kwargs", None) or {}
            prompt = tokenizer.apply_chat_template(prompt, tokenize=False, add_generation_prompt=True, **options)
        else:
            return False
    if not _START_AT_THE_END.search(prompt, max(0, len(prompt) - _TAIL)):
        return False
    # The text that a trainer passes may have lost the closing mark: as a special token, or with the reasoning.
    if tokenizer is not None and token_ids is not None:
        completion = tokenizer.decode(token_ids, skip_special_tokens=False)
    messages = as_objects(completion) or [{"content": completion}]
    return not any(
        (each.get("reasoning_content") and each.get("content")) or reasoning.ANY_END.search(str(each.get("content")))
        for each in messages
    )
