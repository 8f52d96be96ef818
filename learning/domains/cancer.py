"""The paper's model of chemotherapy, after Zhao, Kosorok and Zeng (2009). It is no medical guide."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from learning.pbpi.domain import Domain

DOSES = {"low": 0.1, "medium": 0.4, "high": 0.7, "extreme": 1.0}
MONTHS = 6
COLUMNS = "tumour", "toxicity", "first_tumour", "first_toxicity", "peak_toxicity", "hazard", "month", "dead"
TUMOUR, TOXICITY, FIRST_TUMOUR, FIRST_TOXICITY, PEAK, HAZARD, MONTH, DEAD = range(len(COLUMNS))


@dataclass
class Cancer(Domain):
    """Six monthly doses, chosen from the tumour's size and the toxicity. There is no reward.

    A survivor beats a death. Between survivors, a lower peak of toxicity and a smaller final tumour are
    better.

    Parameters
    ----------
    deaths : bool
        If false, everyone is followed to the end, and the state's summed hazard gives the chance of death.
    sees_cure : bool
        Our extension: the policy also sees whether the tumour is gone for good.
    """

    deaths: bool = True
    sees_cure: bool = False

    def __post_init__(self) -> None:
        self.n_actions, self.horizon, self.order = len(DOSES), MONTHS, False
        self.learner, self.keeps_states = "logistic", True

    def patients(self, tumours: Any, toxicities: Any) -> np.ndarray:
        """Their states before the first dose."""
        states = np.zeros((len(tumours), len(COLUMNS)))
        states[:, [TUMOUR, FIRST_TUMOUR]] = np.c_[tumours]
        states[:, [TOXICITY, FIRST_TOXICITY, PEAK]] = np.c_[toxicities]
        return states

    def start_states(self, n: int, random: np.random.Generator) -> np.ndarray:
        return self.patients(*random.uniform(0, 2, (2, n)))

    def sample_states(self, n: int, random: np.random.Generator) -> np.ndarray:
        """The six months of n / 6 patients on random doses."""
        return self.courses(self.start_states(-(-n // MONTHS), random), random)[:, :-1].reshape(
            -1, len(COLUMNS)
        )[:n]

    def courses(self, patients: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """States [patient, month, column] under random doses, ignoring death."""
        months = [patients]
        for doses in random.integers(0, len(DOSES), (MONTHS, len(patients))):
            months.append(self.step(months[-1].copy(), doses, np.full((len(patients), 1), np.inf))[0])
        return np.stack(months, axis=1)

    def step(self, states: np.ndarray, actions: np.ndarray, noise: np.ndarray) -> tuple[Any, Any, Any]:
        tumour, toxicity, first_tumour, first_toxicity, peak, hazard, month, dead = states.T
        effect = 1.2 * (np.array(list(DOSES.values()))[actions] - 0.5)
        growth = (0.15 * np.maximum(toxicity, first_toxicity) - effect) * (tumour > 0)
        toxicity[:] = np.maximum(toxicity + 0.1 * np.maximum(tumour, first_tumour) + effect, 0)
        tumour[:] = np.maximum(tumour + growth, 0)
        rate = np.exp(tumour + toxicity - 4)
        peak[:], hazard[:], month[:] = np.maximum(peak, toxicity), hazard + rate, month + 1
        dead[:] = self.deaths & (noise[:, 0] < -np.expm1(-rate))
        return states, 0, (dead > 0) | (month >= MONTHS)

    def observe(self, states: np.ndarray) -> np.ndarray:
        return np.column_stack([states[:, :2], states[:, TUMOUR] == 0]) if self.sees_cure else states[:, :2]

    def outcome(self, states: np.ndarray) -> np.ndarray:
        """Peak toxicity and final tumour. Both are infinite for a death, so that no death beats another."""
        return np.where(states[:, [DEAD]] > 0, np.inf, states[:, [PEAK, TUMOUR]])
