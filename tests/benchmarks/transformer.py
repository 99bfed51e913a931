"""A transformer's training speed against PyTorch and JAX: python -m tests.benchmarks.transformer [TABLE…]

All three start from the same weights, take the same batches with Adam, and must end at the same loss.
Otherwise the method is that of `training`.
"""

import sys
import time
from functools import partial

import numpy as np
import psutil

from nnplayground.engine.inference import backpropagate
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.settings import Settings
from nnplayground.engine.threads import shared_thread_pool, use_cores
from nnplayground.engine.trainer import Trainer
from nnplayground.engine.transformer import find_blocks, transformer
from tests.benchmarks.training import heading, main, row, take_turns

HEADS, RATE = 4, 0.001
# Blocks, width, window, batch, alphabet, and the steps of one turn.
CASES = [
    (1, 16, 16, 32, 27, 200),
    (2, 32, 16, 32, 27, 100),
    (4, 64, 16, 32, 27, 30),
    (2, 64, 32, 32, 65, 30),
    (2, 64, 256, 4, 65, 10),
    (4, 128, 64, 12, 65, 8),
    (5, 128, 64, 12, 65, 8),
]


def named_weights(network):
    """The embedding, the position, each block's parameters in their order, the last norm and the output."""
    plan = network.architecture
    own = [
        [np.squeeze(network.values(block)) for block in plan.blocks_of(index)]
        for index in range(len(plan.layers))
    ]
    blocks = [[each for index in block for each in own[index]] for block in find_blocks(plan)]
    return own[1][0], own[2][0], blocks, own[-2], own[-1]


def ours(network, texts, clock):
    """Each contender returns its seconds, and the loss of the last batch before its update."""
    batch, rows = texts.shape[1], texts.reshape(-1, texts.shape[2])
    settings = Settings(learning_rate=RATE, batch_size=batch, row_order="as-given")
    trainer = Trainer(network, settings, rows[:, :-1], rows[:, 1:])
    with use_cores(), shared_thread_pool():
        began = clock()
        while trainer.step < len(texts) - 1:
            trainer.advance(len(texts) - 1 - trainer.step)
        before = trainer.network()
        while trainer.step < len(texts):
            trainer.advance()
        seconds = clock() - began
    return seconds, backpropagate(before, texts[-1, :, :-1], texts[-1, :, 1:], "cross-entropy").loss


def pytorch(peers, network, texts, clock):
    """Eager, as nanoGPT has it: one matrix for queries, keys and values, fused attention and fused Adam."""
    torch, parameters = peers.torch, []
    functional = torch.nn.functional

    def parameter(values):
        parameters.append(torch.tensor(values, requires_grad=True))
        return parameters[-1]

    letters, places, blocks, norm, output = named_weights(network)
    blocks = [[*block[:2], np.vstack(block[2:5]), *block[5:]] for block in blocks]
    letters, places, blocks, norm, output = peers.jax.tree.map(
        parameter, (letters, places, blocks, norm, output)
    )
    optimizer, width = torch.optim.Adam(parameters, RATE, fused=True), letters.shape[1:]
    began = clock()
    for batch in torch.tensor(texts):
        x = functional.embedding(batch[:, :-1], letters) + places
        for g1, b1, w_qkv, w_o, b_o, g2, b2, w_up, b_up, w_down, b_down in blocks:
            qkv = functional.linear(functional.layer_norm(x, width, g1, b1), w_qkv)
            q, k, v = (each.unflatten(2, (HEADS, -1)).transpose(1, 2) for each in qkv.chunk(3, 2))
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + functional.linear(mixed.transpose(1, 2).flatten(2), w_o, b_o)
            hidden = functional.linear(functional.layer_norm(x, width, g2, b2), w_up, b_up).relu()
            x = x + functional.linear(hidden, w_down, b_down)
        logits = functional.linear(functional.layer_norm(x, width, *norm), *output)
        loss = functional.cross_entropy(logits.flatten(0, 1), batch[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return clock() - began, loss.item()


def compiled_by_jax(peers):
    """A contender with a whole step under `jit`. Its first call compiles."""
    jax, jnp = peers.jax, peers.jnp

    def normalised(x, gains, biases):
        return jax.nn.standardize(x, epsilon=1e-5) * gains + biases

    def loss_of(weights, batch):
        letters, places, blocks, norm, (w, b) = weights
        x = letters[batch[:, :-1]] + places
        for g1, b1, w_q, w_k, w_v, w_o, b_o, g2, b2, w_up, b_up, w_down, b_down in blocks:
            a = normalised(x, g1, b1)
            q, k, v = ((a @ each.T).reshape(*x.shape[:2], HEADS, -1) for each in (w_q, w_k, w_v))
            x += jax.nn.dot_product_attention(q, k, v, is_causal=True).reshape(x.shape) @ w_o.T + b_o
            x += jax.nn.relu(normalised(x, g2, b2) @ w_up.T + b_up) @ w_down.T + b_down
        logs = jax.nn.log_softmax(normalised(x, *norm) @ w.T + b)
        return -jnp.take_along_axis(logs, batch[:, 1:, None], 2).mean()

    @partial(jax.jit, donate_argnums=0)
    def step(state, batch, t):
        weights, m, v = state
        loss, g = jax.value_and_grad(loss_of)(weights, batch)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)

        def adam(w, m, v):
            return w - RATE * m / (1 - 0.9**t) / (jnp.sqrt(v / (1 - 0.999**t)) + 1e-8)

        return (jax.tree.map(adam, weights, m, v), m, v), loss

    def train(network, texts, clock):
        weights = named_weights(network)
        state = tuple(jax.tree.map(make, weights) for make in (jnp.array, jnp.zeros_like, jnp.zeros_like))
        began = clock()
        for t, batch in enumerate(texts.astype(np.int32), 1):
            state, loss = step(state, batch, np.float32(t))
        jax.block_until_ready(state)
        return clock() - began, float(loss)

    return train


def steps(peers):
    """On one core it takes processor time, which other work on the machine disturbs less."""
    cores = len(psutil.Process().cpu_affinity())
    clock = time.process_time if cores == 1 else time.perf_counter
    peers.torch.set_num_threads(cores)
    title = "Blocks × width, " + ("one core" if cores == 1 else "two cores")
    heading(title, "Letters × batch", "Parameters", "Ours", "PyTorch", "JAX", "Ours ÷ PyTorch", "÷ JAX")
    for blocks, width, window, batch, letters, count in CASES:
        network = initial_network(transformer(letters, window, width, blocks, HEADS))
        # Each letter is the one before it plus 0, 1 or 2, so there is something to learn.
        texts = np.random.default_rng(0).integers(3, size=(count, batch, window + 1)).cumsum(2) % letters
        losses = []

        def turn(train, network=network, texts=texts, losses=losses):
            seconds, loss = train(network, texts, clock)
            losses.append(loss)
            return seconds

        contenders = ours, partial(pytorch, peers), compiled_by_jax(peers)
        _, (mine, *others) = take_turns(*(partial(turn, each) for each in contenders))
        np.testing.assert_allclose(losses, losses[0], rtol=2e-3)
        sizes = f"{blocks} × {width}", f"{window} × {batch}", f"{network.parameter_count:,}"
        rates = (count * batch * window / each for each in (mine, *others))
        row(*sizes, *rates, *(f"{each / mine:.2f}" for each in others))
    print()


TABLES = {"one-core": (steps, [1]), "two-cores": (steps, [2])}

if __name__ == "__main__":
    main(sys.argv[1:], TABLES)
