import json

import pytest
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer

import fieldscore

# Each word is a whole reply, so that even a random model earns different rewards.
WORDS = ["<pad>", "<eos>", "read", "</think>", '{"total":12}', '{"total":13}', "{}", '{"total":12,"vendor":"Acme"}']


def trained(is_chat, tmp_path, opening="", length=1):
    """The mean reward of each of two steps, and whether the model changed."""
    set_seed(0)
    words = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, unk_token="read"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="<eos>")
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }} {% endfor %}" + opening
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(WORDS), pad_token_id=0, eos_token_id=1, **sizes))
    before = model.lm_head.weight.detach().clone()
    prompt = [{"role": "user", "content": "read"}] if is_chat else f"read {opening}"
    gold = {"total": 12, "vendor": None}
    trainer = GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=fieldscore.reward({"total": "number", "vendor": "text"}),
        train_dataset=Dataset.from_list([{"prompt": prompt, "gold": gold if is_chat else json.dumps(gold)}] * 2),
        args=GRPOConfig(
            str(tmp_path),
            max_steps=2,
            per_device_train_batch_size=16,
            num_generations=16,
            max_completion_length=length,
            learning_rate=0.01,
            logging_steps=1,
            report_to="none",
            save_strategy="no",
            use_cpu=True,
            bf16=False,
        ),
    )
    trainer.train()
    means = [step["rewards/fieldscore/mean"] for step in trainer.state.log_history if "reward" in step]
    assert trainer.state.global_step == len(means) == 2
    return means, not before.equal(model.lm_head.weight)


@pytest.mark.parametrize("is_chat", [False, True])
def test_grpo_takes_two_steps_and_learns_from_the_reward(is_chat, tmp_path):
    means, has_changed = trained(is_chat, tmp_path)
    assert all(0 < mean < 1 for mean in means) and has_changed


@pytest.mark.parametrize("is_chat", [False, True])
def test_only_a_completion_that_closes_the_prompt_s_reasoning_is_paid(is_chat, tmp_path):
    assert trained(is_chat, tmp_path, "<think>\n")[0] == [0, 0]  # One word cannot both close it and answer.
    assert sum(trained(is_chat, tmp_path, "<think>\n", length=3)[0]) > 0
