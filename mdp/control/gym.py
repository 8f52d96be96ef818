"""The table `env.unwrapped.P` of a Gymnasium toy-text environment, as arrays."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array


def read_table(env: Any) -> tuple[list[csr_array], np.ndarray, np.ndarray | None]:
    """Transitions, rewards and start law. One state is added at the end, for episodes that are over."""
    env = getattr(env, "unwrapped", env)
    if not hasattr(env, "P"):
        raise ValueError(f"{env} has no transition table P; FrozenLake, Taxi and CliffWalking do")
    over, actions = len(env.P), len(env.P[0])
    transitions, rewards = [], np.zeros((over + 1, actions))
    for action in range(actions):
        moves = [(1.0, over, over)]
        for state in range(over):
            for chance, successor, reward, terminated in env.P[state][action]:
                moves.append((chance, state, over if terminated else successor))
                rewards[state, action] += chance * reward
        chances, states, successors = zip(*moves, strict=True)
        transitions.append(csr_array((chances, (states, successors)), (over + 1, over + 1)))
    start = getattr(env, "initial_state_distrib", None)
    return transitions, rewards, None if start is None else np.append(start, 0)
