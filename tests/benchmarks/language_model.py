"""The default recipes for text on outside data, beside nanoGPT's recipe for processors in PyTorch.

    python -m tests.benchmarks.language_model [names] [shakespeare] [sums] [nanogpt]

Each of ours is the whole command `nnplayground train`, from its start to its scores. The recipes were tuned
on place names, licences and the manuals of Python and Perl, and never on these files.
"""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

TEXTS = Path(__file__).parents[3] / "shared" / "data" / "text"


def ours(*options):
    command = [sys.executable, "-m", "nnplayground", "train", *map(str, options), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def on_files(name, form):
    files = "--data", TEXTS / f"{name}-train.txt", "--test", TEXTS / f"{name}-test.txt"
    return f"test loss {ours('transformer', '--as', form, *files)['test_loss']:.3f}"


def nanogpt(steps=2000, window=64, batch=12, width=128, heads=4, blocks=4):
    """The settings that nanoGPT's README gives for a laptop's processor. Only the steps are timed."""
    import torch
    from torch import nn
    from torch.nn import functional

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norms = nn.ModuleList(nn.LayerNorm(width, bias=False) for _ in range(2))
            self.read, self.write = (nn.Linear(width, size * width, bias=False) for size in (3, 1))
            self.up, self.down = nn.Linear(width, 4 * width, False), nn.Linear(4 * width, width, False)

        def forward(self, x):
            by_head = self.read(self.norms[0](x)).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(*by_head, is_causal=True)
            x = x + self.write(mixed.transpose(1, 2).flatten(2))
            return x + self.down(functional.gelu(self.up(self.norms[1](x))))

    torch.manual_seed(0)
    texts = [(TEXTS / f"shakespeare-{part}.txt").read_text(encoding="utf-8") for part in ("train", "test")]
    numbers = {letter: number for number, letter in enumerate(sorted(set("".join(texts))))}
    train, test = (torch.tensor([numbers[letter] for letter in text]) for text in texts)
    letters, places = nn.Embedding(len(numbers), width), nn.Embedding(window, width)
    body = nn.Sequential(*(Block() for _ in range(blocks)), nn.LayerNorm(width, bias=False))
    named = dict(nn.ModuleList([letters, places, body]).named_parameters())
    for name, values in named.items():
        if values.ndim == 2:
            is_residual = name.endswith(("write.weight", "down.weight"))
            nn.init.normal_(values, std=0.02 / math.sqrt(2 * blocks if is_residual else 1))
    groups = [
        {"params": [each for each in named.values() if each.ndim == axes], "weight_decay": decay}
        for axes, decay in ((2, 0.1), (1, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99))

    def loss_at(text, starts):
        rows = text[starts[:, None] + torch.arange(window + 1)]
        z = body(letters(rows[:, :-1]) + places.weight) @ letters.weight.T
        return functional.cross_entropy(z.flatten(0, 1), rows[:, 1:].flatten())

    began = time.perf_counter(), time.process_time()
    for step in range(steps):
        falling = 1e-4 + 9e-4 * math.cos(math.pi / 2 * (step - 100) / (steps - 100)) ** 2
        for group in optimizer.param_groups:
            group["lr"] = 1e-3 * (step + 1) / 101 if step < 100 else falling
        optimizer.zero_grad()
        loss_at(train, torch.randint(len(train) - window, (batch,))).backward()
        nn.utils.clip_grad_norm_(named.values(), 1.0)
        optimizer.step()
    clock, processor = time.perf_counter() - began[0], time.process_time() - began[1]
    with torch.no_grad():
        starts = torch.arange(0, len(test) - window, window)
        loss = sum(loss_at(test, some).item() * len(some) for some in starts.split(100)) / len(starts)
    return f"test loss {loss:.3f}; its steps alone {clock:.1f} s, {processor:.1f} s of processor time"


WORK = {
    "names": lambda: on_files("names", "lines"),
    "shakespeare": lambda: on_files("shakespeare", "prose"),
    "sums": lambda: f"{ours('sums')['test_accuracy']:.1%} of unseen sums wholly right",
    "nanogpt": nanogpt,
}


def main(names=()):
    for name in names or WORK:
        began, used = time.perf_counter(), sum(os.times()[:4])
        result = WORK[name]()
        clock, processor = time.perf_counter() - began, sum(os.times()[:4]) - used
        print(f"{name}: {result} ({clock:.1f} s, {processor:.1f} s of processor time)", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
