"""An ensemble of small neural networks, all trained at once as columns of one table."""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import expit
lazy from threadpoolctl import threadpool_limits

from protlog.learners.funat.arrays import Floats, Indices

NETWORKS, HIDDEN = 100, 3

_BATCH, _EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 256, 40, 200, 3000
_CHECKS, _PAIRS_PER_CHECK = 10, 8000
_RATE, _DECAYS = 0.03, (0.9, 0.99)
_ROWS_AT_ONCE = 1024


def outputs(networks: Floats, inputs: Floats) -> Floats:
    """Pairs by networks. A network is a row: see `_layers`."""
    weights, rows = np.ascontiguousarray(networks.T, np.float32), _with_bias(inputs)
    blocks = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
    return np.concatenate([_forward(weights, block)[1] for block in blocks])


def train(inputs: Floats, truth: Floats, targets: Indices, random: np.random.Generator) -> Floats:
    """Each network learns from its own half of the targets, and stops early by the other half."""
    rows, truth = _with_bias(inputs), truth.astype(np.float32)[:, None]
    learns = random.random((targets.max() + 1, NETWORKS)) < 0.5
    size = HIDDEN * rows.shape[1] + HIDDEN + 1
    weights = random.normal(0, rows.shape[1] ** -0.5, (size, NETWORKS)).astype(np.float32)
    best, least = weights.copy(), np.full(NETWORKS, np.inf)
    checked = random.permutation(len(rows))[:_PAIRS_PER_CHECK]
    steps = int(np.clip(_EPOCHS * len(rows) // _BATCH, _FEWEST_STEPS, _MOST_STEPS))
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    with threadpool_limits(1, "blas"):  # on tables this small, threads only wait for each other
        for step in range(1, steps + 1):
            batch = random.integers(len(rows), size=min(_BATCH, len(rows)))
            slope = gradient(weights, rows[batch], truth[batch], learns[targets[batch]])
            # Adam, at a rate that falls to nothing.
            mean += (1 - _DECAYS[0]) * (slope - mean)
            square += (1 - _DECAYS[1]) * (slope * slope - square)
            rate = _RATE * (1 - step / steps) * (1 - _DECAYS[1] ** step) ** 0.5
            weights -= rate / (1 - _DECAYS[0] ** step) * mean / (np.sqrt(square) + 1e-6)
            if (steps - step) % (steps // _CHECKS) == 0:
                misses = outputs(weights.T, inputs[checked]) - truth[checked]
                errors = (misses**2 * ~learns[targets[checked]]).sum(axis=0)
                best = np.where(errors <= least, weights, best)
                least = np.minimum(errors, least)
    return best.T


def gradient(weights: Floats, rows: Floats, truth: Floats, counted: NDArray[np.bool_]) -> Floats:
    """Of each network's cross-entropy, summed over the rows that count for it."""
    hidden, output = _forward(weights, rows)
    misses = (output - truth) * counted
    back = hidden * hidden
    np.subtract(1, back, out=back)
    back *= misses[:, None]
    first = (rows.T @ back.reshape(len(rows), -1)) * _layers(weights)[1].ravel()
    second = np.einsum("rhn,rn->hn", hidden, misses)
    return np.vstack([first.reshape(-1, weights.shape[1]), second, misses.sum(axis=0)])


def _layers(weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each input's weights for the hidden units, their biases last; theirs; the output's bias."""
    first, second, bias = weights[: -HIDDEN - 1], weights[-HIDDEN - 1 : -1], weights[-1]
    return first.reshape(-1, second.size), second, bias


def _forward(weights: Floats, rows: Floats) -> tuple[Floats, Floats]:
    first, second, bias = _layers(weights)
    hidden = np.tanh(rows @ first).reshape(len(rows), *second.shape)
    return hidden, expit(np.einsum("rhn,hn->rn", hidden, second) + bias)


def _with_bias(inputs: Floats) -> Floats:
    """Centred, which speeds learning."""
    return np.column_stack([2 * inputs - 1, np.ones(len(inputs))]).astype(np.float32)
