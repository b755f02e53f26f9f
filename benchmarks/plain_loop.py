"""The peer of `benchmarks.training`: a plain padded `transformers` and `peft` loop.

It gets the trainer's cut torso, questions, head, loss, schedule and first weights, so only the loop differs.
"""

import time
from dataclasses import replace
from random import Random

import torch
from peft import get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from trainer import hardware, stability
from trainer.learner import CLIP, WEIGHT_DECAY, one_cycle
from trainer.model import adapter, checkpoint
from trainer.model.heads import Head, Readout, loss_of, new_head
from trainer.model.prompts import CONTEXT_SPANS, Passage, Prompt
from trainer.probe import Probe
from trainer.results import Training
from trainer.schedule import QUESTIONS_A_STEP, items_of, show
from trainer.settings import Job
from trainer.trainer import Trainer


def train_plainly(trainer: Trainer, job: Job, *, bfloat16: bool, by_length: bool) -> Probe:
    setup, device, start = trainer.setup, trainer.torso.device, trainer.untrained(job.seed)
    folder = checkpoint.locate(setup.model, setup.weights)
    stock = checkpoint.load_model(folder, setup.layer, torch.bfloat16 if bfloat16 else torch.float32).to(device)
    model = get_peft_model(stock, adapter.lora_config(stock, setup.rank)).eval()
    set_peft_model_state_dict(model, {name: weight for name, weight in start.weights.items() if "lora" in name})
    head = new_head(setup.head, trainer.torso.width, 0, trainer.torso.code_rows).to(device)
    head.load_state_dict({name: start.weights[f"head.{name}"] for name, _ in head.named_parameters()}, strict=False)
    rate = setup.rate_for(job.questions)
    groups = [
        {"params": [weight for weight in model.parameters() if weight.requires_grad], "lr": rate},
        {"params": list(head.parameters()), "lr": head.learning_rate or rate},
    ]
    weights = [weight for group in groups for weight in group["params"]]
    optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)

    items, random = items_of(job, trainer.prompter), Random(job.seed)
    started = time.perf_counter()
    prompts = [show(item, trainer.prompter, random) for item in items]
    if by_length:
        prompts.sort(key=lambda prompt: len(prompt.passages[0].tokens))
    batches = [prompts[first : first + QUESTIONS_A_STEP] for first in range(0, len(prompts), QUESTIONS_A_STEP)]
    random.shuffle(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: one_cycle(step, len(batches)))
    floor, first_spreads = torch.zeros((), device=device), []
    for batch in batches:
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            readout = _read_out(model, batch, head)
        target = pad_sequence([torch.tensor(prompt.target) for prompt in batch], batch_first=True)
        spread = stability.spread_of(readout)
        ((loss_of(head(readout), target.to(device)) + stability.penalty(spread, floor)) / QUESTIONS_A_STEP).backward()
        if len(first_spreads) < stability.FIRST_STEPS:
            first_spreads.append(spread.detach())
            if len(first_spreads) == stability.FIRST_STEPS:
                floor = stability.FLOOR * torch.cat(first_spreads).mean()
        nn.utils.clip_grad_norm_(weights, CLIP)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    hardware.wait_for(device)
    training = Training(len(prompts), sum(prompt.length for prompt in prompts), time.perf_counter() - started)
    learnt = get_peft_model_state_dict(model) | {name: w.detach() for name, w in head.named_parameters("head")}
    return replace(start, weights={name: weight.cpu() for name, weight in learnt.items()}, training=training)


def _read_out(model: nn.Module, batch: list[Prompt], head: Head) -> Readout:
    """The questions in one padded batch, and any options that are read apart in another."""
    questions = [prompt.passages[0] for prompt in batch]
    options = list(dict.fromkeys(passage for prompt in batch for passage in prompt.passages[1:]))
    vectors = [_pool(model, passages, head) for passages in (questions, options) if passages]
    numbers, count = {}, 1
    for passage in questions + options:
        numbers[passage], count = range(count, count + len(passage.spans)), count + len(passage.spans)
    own = [torch.tensor(prompt.read(numbers)) for prompt in batch]
    spans = pad_sequence(own, batch_first=True).to(model.device)
    return Readout(nn.functional.pad(torch.cat(vectors), (0, 0, 1, 0)), *spans.tensor_split([CONTEXT_SPANS], dim=1))


def _pool(model: nn.Module, passages: list[Passage], head: Head) -> Tensor:
    tokens = [torch.tensor(passage.tokens) for passage in passages]
    padded = pad_sequence(tokens, batch_first=True).to(model.device)
    real = pad_sequence([torch.ones_like(each) for each in tokens], batch_first=True).to(model.device)
    hidden = model(input_ids=padded, attention_mask=real).last_hidden_state.float()
    spans = [(row, *span) for row, passage in enumerate(passages) for span in passage.spans]
    shares = torch.zeros(len(spans), *padded.shape)
    for number, (row, start, end) in enumerate(spans):
        start = end - 1 if head.last_token else start
        shares[number, row, start:end] = 1 / (end - start)
    if head.normalised:
        hidden = nn.functional.layer_norm(hidden, hidden.shape[-1:])
    return (shares.flatten(1).to(model.device) @ hidden.flatten(0, 1)).float()
