"""The control tasks and the perceptron in plain float64, with none of podom's code. Benchmarks share them."""

import numpy as np
from scipy.special import expit


def pendulum(states, signals):
    angle, speed = states.T
    for _ in range(10):
        sine, cosine = np.sin(angle), np.cos(angle)
        torque = 9.8 * sine - speed**2 * sine * cosine / 11 - cosine * 50 * signals / 11
        angle, speed = angle + 0.01 * speed, speed + 0.01 * torque / (2 / 3 - cosine**2 / 11)
    fell = np.abs(angle) > np.pi / 2
    return np.column_stack([angle, speed]), 1.0 * ~fell, fell


def mountain_car(states, signals):
    speed = np.clip(states[:, 1] + 0.001 * signals - 0.0025 * np.cos(3 * states[:, 0]), -0.07, 0.07)
    place = np.clip(states[:, 0] + speed, -1.2, 0.5)
    return np.column_stack([place, speed * (place > -1.2)]), -np.ones(len(place)), place >= 0.5


def signals(actions, n_actions, noise):
    return np.linspace(-1, 1, n_actions, dtype=noise.dtype)[actions] + 0.4 * noise - 0.2


def forward(hidden, output, inputs):
    """The hidden units and the logits."""
    units = expit(inputs @ hidden[:, :-1].T + hidden[:, -1])
    return units, units @ output[:, :-1].T + output[:, -1]


def backpropagate(hidden, output, inputs, targets, epochs):
    changes = [0, 0]
    for x, wanted in list(zip(inputs, np.eye(len(output))[targets], strict=True)) * epochs:
        units, logits = forward(hidden, output, x)
        error = (wanted - expit(logits)) * expit(logits) * expit(-logits)
        blame = error @ output[:, :-1] * units * (1 - units)
        steps = np.outer(blame, [*x, 1]), np.outer(error, [*units, 1])
        changes = [0.3 * step + 0.2 * last for step, last in zip(steps, changes, strict=True)]
        hidden, output = hidden + changes[0], output + changes[1]
    return hidden, output
