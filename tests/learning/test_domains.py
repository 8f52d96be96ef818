"""The paper's domains, Gymnasium, and annotated chess."""

import io

import gymnasium
import numpy as np
import pytest

from learning import (
    MOVE_MARKS,
    POSITION_MARKS,
    Cancer,
    GymDomain,
    MountainCar,
    Pendulum,
    evaluate,
    policy_iteration,
    read_annotations,
)
from learning.domains import cancer
from posets import Poset
from tests.learning import simulators

QUIET = np.full((1, 1), 0.5, np.float32)


@pytest.mark.parametrize(
    ("domain", "state", "after"),
    [(Pendulum(), (0.1, 0), (0.0721075, -0.6279879)), (MountainCar(), (-0.5, 0), (-0.4991768, 0.0008232))],
)
def test_known_steps(domain, state, after):
    assert domain.step([state], np.array([2], np.int32), QUIET)[0][0] == pytest.approx(after, abs=3e-7)


@pytest.mark.parametrize(
    ("task", "plain"), [(Pendulum, simulators.pendulum), (MountainCar, simulators.mountain_car)]
)
@pytest.mark.parametrize("size", [3, 17])
def test_compiled_dynamics_are_the_plain_ones(task, plain, size):
    random, domain = np.random.default_rng(0), task(size)
    states, actions = domain.sample_states(5000, random), random.integers(0, size, 5000, np.int32)
    noise = random.random((5000, 1), np.float32)
    expected, rewards, done = plain(
        states.astype(float), simulators.signals(actions, size, noise[:, 0].astype(float))
    )
    found = domain.step(np.asfortranarray(states), actions, noise)
    assert found[0][~done] == pytest.approx(expected[~done], abs=1e-5)
    assert (found[1].tolist(), found[2].tolist()) == (rewards.tolist(), done.tolist())
    assert 0 < done.mean() < 0.5


def test_pushing_along_the_speed_takes_about_52_steps():
    lengths = evaluate(MountainCar(), lambda seen: 2 * (seen[:, 1] > 0), 5000, seed=0).lengths
    assert lengths.mean() == pytest.approx(52, abs=2)


def test_a_known_patient():
    domain = Cancer(deaths=False)
    months = [domain.patients([1.5], [0.5])]
    for _ in range(6):
        state, _, done = domain.step(months[-1].copy(), np.array([2]), QUIET)
        months.append(state)
    assert months[1][0, :2] == pytest.approx([1.335, 0.89])
    assert state[0, [cancer.TUMOUR, cancer.PEAK, cancer.HAZARD]] == pytest.approx(
        [1.387, 2.84, 3.188], abs=1e-3
    )
    assert done.all()


@pytest.mark.parametrize(
    ("dose", "means"),
    [(0, (4.78, 1, 0.95)), (2, (1.25, 3.08, 0.838)), (3, (0.3, 5.2, 0.982)), (None, (1.93, 2.41, 0.827))],
)
def test_the_fixed_doses(dose, means):
    followed, mortal = (evaluate(Cancer(deaths), dose, 40_000, seed=0) for deaths in (False, True))
    assert followed.ends[:, [cancer.TUMOUR, cancer.PEAK]].mean(axis=0) == pytest.approx(means[:2], abs=0.02)
    assert np.isinf(mortal.outcomes[:, 0]).mean() == pytest.approx(means[2], abs=0.01)


def test_seeing_the_cure_saves_lives():
    run = policy_iteration(
        Cancer(sees_cure=True), states=6000, rollouts=10, significance=0.1, seed=0, iterations=5
    )
    deaths = [
        evaluate(run.domain, each, 5000, seed=1).ends[:, cancer.DEAD].mean() for each in (run.policy, 1)
    ]
    assert deaths[0] < deaths[1] - 0.05
    assert run.policy(run.domain.patients([1], [1])) == run.policy([[1, 1, 0]])


class Walk(gymnasium.Env):
    """Action 1 or 2 adds that much, and noise, to a place. Passing 9 ends the walk."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (1,), float)
    action_space = gymnasium.spaces.Discrete(2, start=1)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.steps = np.zeros(1), 0
        return self.state, {}

    def step(self, action):
        self.state, self.steps = self.state + action + self.np_random.random(), self.steps + 1
        return self.state, self.reward(action), bool(self.state[0] > 9), False, {}

    def reward(self, action):
        return -1.0


def test_a_wrapped_environment_starts_where_it_is_put_and_draws_fresh_noise():
    domain = GymDomain(
        lambda: gymnasium.wrappers.OrderEnforcing(gymnasium.wrappers.TimeLimit(Walk(), 2)), horizon=50
    )
    states = np.tile([5.0, 5.0, 0, 0], (500, 1))
    after, rewards, done = domain.step(states, np.ones(500, int), np.random.default_rng(0).random((500, 2)))
    assert np.sort(after[:, 0]) == pytest.approx(np.linspace(7, 8, 500), abs=0.08)
    assert (set(rewards), done.any()) == ({-1}, False)
    assert evaluate(domain, 0, 20, seed=0).lengths.min() >= 5


def test_terminated_is_not_truncated():
    order = Poset.chain(["late", "arrived"])
    domain = GymDomain(
        Walk, 4, order=order, outcome=lambda seen, rewards, ended: "arrived" if ended else "late"
    )
    slow, fast = (evaluate(domain, action, 50, seed=0) for action in (0, 1))
    assert fast.compare(slow).relation == "dominates"
    assert not slow.ends[:, -1].any()
    assert evaluate(GymDomain("MountainCar-v0", horizon=250), 1, 2, seed=0).lengths.tolist() == [250, 250]


def test_vector_rewards():
    vector = type("Vector", (Walk,), {"reward": lambda self, action: np.array([action, -(action**2)])})
    with pytest.raises(ValueError, match="needs an order"):
        GymDomain(vector, 2)
    assert evaluate(GymDomain(vector, 2, order=[True, False]), 1, 1).outcomes.tolist() == [[4, 8]]
    run = policy_iteration(GymDomain(vector, 2, order=[True, False]), "race", 10, seed=0)
    assert run.policy([[0.0]]).tolist() == [1]


def test_hidden_state_is_an_error_until_it_is_saved():
    counting = type("Counting", (Walk,), {"reward": lambda self, action: float(self.steps)})
    with pytest.raises(ValueError, match="restoring a state does not repeat"):
        GymDomain(counting, 9)
    with pytest.raises(ValueError, match="restoring a state does not repeat"):
        GymDomain(
            "CartPole-v1",
            get_state=lambda env: env.unwrapped.state,
            set_state=lambda env, x: setattr(env, "state", x),
        )

    def restore(env, numbers):
        env.state, env.steps = numbers[:1], numbers[1]

    domain = GymDomain(counting, 3, get_state=lambda env: [*env.state, env.steps], set_state=restore)
    assert evaluate(domain, 0, 5).returns.tolist() == [6] * 5


@pytest.mark.parametrize(("name", "message"), [("Pendulum-v1", "must be Discrete"), (Walk, "give a horizon")])
def test_unsuitable_environments(name, message):
    with pytest.raises(ValueError, match=message):
        GymDomain(name)


def test_the_scales_of_chess():
    assert (MOVE_MARKS.minimal(), MOVE_MARKS.maximal(), MOVE_MARKS.height()) == (["??"], ["!!"], 6)
    assert (set(POSITION_MARKS.maximal()), set(POSITION_MARKS.minimal())) == ({"+-", "∞"}, {"-+", "∞"})


def test_marks_become_preferences_for_the_side_to_move(tmp_path):
    """The second fork has the pattern of the paper's Figure 1."""
    (tmp_path / "g.pgn").write_bytes(
        b'[White "M\xfcller"]\n\n1. e4! (1. d4! d5 $11) (1. f3? e5 $15) (1. c4 c5 $13) '
        b"1... f6? (1... a5?! 2. d4 $16) (1... g5?? 2. d4 $18) 2. d4 *\n\n1. e4 e5 *"
    )
    found = read_annotations(tmp_path / "g.pgn")
    moves = {(each.better, each.worse) for each in found.actions}
    assert (found.games, moves) == (2, {("e4", "f3"), ("d4", "f3"), ("a5", "f6"), ("a5", "g5"), ("f6", "g5")})
    assert [(each.better_mark, each.worse_mark) for each in found.trajectories] == [("=", "=+"), ("±", "+-")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. e4 *\n\n1. e4 e5 2. Ke3 *", "game 2 cannot be read"),
        ("hello", "no chess moves"),
        ("1. e4 $1 $2 (1. d4) *", "has the marks"),
    ],
)
def test_bad_games_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        read_annotations(io.StringIO(text))
