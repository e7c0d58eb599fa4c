"""What holds at every question of every shipped assignment, on the stand-in data."""

import functools

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder.checks import Choice, Function, Student
from autograder.checks.graph import is_labels, unwrapped
from autograder.checks.kinds.functions import result_of
from autograder.checks.memory import Memory
from autograder.rebuild.python import binds, names_in
from tests.checks.bench import SHIPPED, lost, questions


def answers_at(sitting, check_id):
    return [value for value in sitting.checks[check_id].values if value.check == check_id]


def like(old, new):
    """The wrong value in the type that the model answer has, so that later cells run."""
    new = new.cat.codes.to_numpy() if is_labels(new) else new
    if isinstance(old, dict):
        return dict(zip(old, np.asarray(new), strict=True))
    if isinstance(old, pd.DataFrame):
        return pd.DataFrame(new)
    return new if isinstance(old, pd.Series) or not np.ndim(new) else np.asarray(new)


def in_the_right_type(reference, way, *arguments):
    wrong = result_of(way, *arguments)
    return np.asarray(wrong) if isinstance(reference(*arguments), np.ndarray) else wrong


@functools.cache
def slips(assignment_id):
    """Each way of making each known mistake: in an answer's formula, or in what it is given."""
    found = []
    for check_id, (_, _, before) in questions(assignment_id).items():
        student = Student(None, before.files, 0, before.author.memory or Memory(frozenset()))
        for answer in answers_at(before, check_id):
            ways = ((m, way) for m, ways in answer.mistakes.items() for way in ways if answer.name)
            for mistake, way in ways:
                if isinstance(answer, Function):
                    wrong = functools.partial(in_the_right_type, answer.reference, way)
                else:
                    wrong = unwrapped(answer.derive(way, answer.cases(student)[0]))
                    if answer.target != answer.compute:  # DBSCAN's runs
                        wrong = wrong[:, 0]
                found.append((check_id, answer, mistake, answer.name, wrong))
            for value in dict.fromkeys(answer.inputs):
                if value.name and value.check != check_id and not isinstance(value, Function):
                    wrongs = dict(reversed(list(value.substitutes(student))))
                    found += [
                        (check_id, answer, m, value.name, unwrapped(v)) for m, v in wrongs.items()
                    ]
    return found


def sit_with(assignment_id, slip):
    """The verdicts, or None if the model's cells cannot go on from this slip."""
    at, answer, _, name, wrong = slip
    order = list(questions(assignment_id))
    sitting = questions(assignment_id)[at][2].fork()
    variables = sitting.variables
    for check_id in order[order.index(at) :]:
        setup, model, _ = questions(assignment_id)[check_id]
        try:
            sitting.run(setup)
            if check_id == at and name != answer.name:
                right, variables[name] = variables[name], like(variables[name], wrong)
                sitting.run(model)
                variables[name] = right
            else:
                sitting.run(model)
            if any(np.isnan(x) for x in variables.values() if isinstance(x, float)):
                return None
            if check_id == at and name == answer.name:
                variables[name] = wrong if callable(wrong) else like(variables[name], wrong)
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            return None
        sitting.judge(check_id)
    return sitting.verdicts


def is_charged_only_there(assignment_id, slip):
    """Whether it cost marks. Some slips change nothing, as when centred data is not centred."""
    verdicts = sit_with(assignment_id, slip)
    at, answer, mistake, name, _ = slip
    losses = lost(verdicts or {})
    if isinstance(answer, Function):
        # What calls it through another function needs a rerun in a kernel. tests/judge has those.
        spoilt, callers = {name}, set()
        for later, (_, model, _) in questions(assignment_id).items():
            sets, takes = names_in(model)
            if (
                later != at
                and takes & spoilt
                and (model.startswith("def ") or takes & spoilt - {name})
            ):
                spoilt, callers = spoilt | sets, callers | {later}
        losses = {later: named for later, named in losses.items() if later not in callers}
    assert set(losses) <= {at}, (
        at,
        name,
        mistake.id,
        [str(f) for v in verdicts.values() for f in v.findings],
    )
    allowed = {mistake.id, answer.named_as.get(mistake, mistake).id}
    if name == answer.name:
        assert losses.get(at, set()) <= allowed, (at, name, mistake.id)
    return bool(losses)


@pytest.mark.parametrize("assignment_id", SHIPPED)
@settings(max_examples=6)
@given(data=st.data())
def test_one_known_mistake_is_charged_where_it_is_made_and_nowhere_else(assignment_id, data):
    position = data.draw(st.sampled_from(range(len(slips(assignment_id)))))
    assume(is_charged_only_there(assignment_id, slips(assignment_id)[position]))


@pytest.mark.slow
@pytest.mark.parametrize("assignment_id", SHIPPED)
def test_every_known_mistake_at_every_question(assignment_id):
    charged = [is_charged_only_there(assignment_id, slip) for slip in slips(assignment_id)]
    assert np.mean(charged) > 0.7


def filled(value, number):
    """A constant in the shape of the right value."""
    if isinstance(value, dict):
        return {key: filled(item, number) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(filled(item, number) for item in value)
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.astype(float) * 0 + number
    return np.full(np.shape(value), number)[()]


@functools.cache
def model_values(assignment_id):
    """For each check, the variables that its model answer makes."""
    found = {}
    for check_id, (setup, model, before) in questions(assignment_id).items():
        right = before.fork()
        right.run(setup + model)
        found[check_id] = {name: right.variables[name] for name in sorted(binds(model))}
    return found


def sit_through(assignment_id, change, drawing):
    """Each answer is `change` of the model's, and each plot is `drawing`."""
    setup, _, first = next(iter(questions(assignment_id).values()))
    sitting = first.fork()
    sitting.run(setup)
    for check_id, variables in model_values(assignment_id).items():
        sitting.variables |= {name: change(value) for name, value in variables.items()}
        sitting.run(drawing if "plt." in questions(assignment_id)[check_id][1] else "")
        sitting.judge(check_id)
    return sitting


@pytest.mark.parametrize("assignment_id", SHIPPED)
@settings(max_examples=4)
@given(number=st.sampled_from([0, 1, 0.5, 2, 0.25, 100]), pick=st.integers(0, 3))
def test_constants_earn_nothing_beyond_guessable_choices(assignment_id, number, pick):
    def constant(value):
        if callable(value) and not isinstance(value, type):
            return lambda *arguments: filled(value(*arguments), number)
        try:
            return (
                ["supervised", "backed", "density", "not backed"][pick]
                if isinstance(value, str)
                else filled(value, number)
            )
        except (TypeError, ValueError):
            return number

    drawing = f"""
plt.plot(range(9), [{number}] * 9, "o-", label="0"); plt.bar(range(4), {number}); plt.imshow(np.full((6, 5), {number}))
plt.legend(); plt.title("Clusters"); plt.xlabel("PC1"); plt.ylabel("PC2 (years)")"""
    sitting = sit_through(assignment_id, constant, drawing)
    earned = {at: verdict.credit for at, verdict in sitting.verdicts.items() if verdict.credit}
    choices = {at for at in earned if any(isinstance(a, Choice) for a in answers_at(sitting, at))}
    # Whether anybody moves is a guess at 0, worth a quarter of its question.
    guesses = dict.fromkeys(choices, 0.25) | ({"convergence": 0.25} if number == 0 else {})
    assert earned.items() <= guesses.items(), (number, earned)


SPOILERS = [
    lambda x: None,
    lambda x: "text",
    lambda x: [],
    lambda x: {},
    lambda x: object(),
    lambda x: [[1, 2], [3]],
    lambda x: pd.DataFrame(),
    lambda x: pd.DataFrame({"a": ["x", None], "b": [1, np.inf]}),
    lambda x: pd.DataFrame(x).T,
    lambda x: pd.DataFrame(x).iloc[:, :1],
    lambda x: pd.DataFrame(x).iloc[::-1].iloc[1:],
    lambda x: pd.concat([pd.DataFrame(x)] * 2, axis=1),
    lambda x: pd.concat([pd.DataFrame(x)] * 2),
    lambda x: np.asarray(x, float)[..., None, None],
    lambda x: np.asarray(x, float) * 1e29,
    lambda x: np.asarray(x, float) * np.nan,
    lambda x: np.random.default_rng(0).normal(size=np.shape(x)),
    lambda x: np.random.default_rng(0).permutation(np.asarray(x)),
    lambda x: np.asarray(x).astype(str),
    lambda x: np.array(3.5),
    lambda x: (x, x),
    lambda x: x,
    lambda x: x,
    lambda x: x,
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("assignment_id", SHIPPED)
@settings(max_examples=6)
@given(seed=st.integers(0, 10**6))
def test_whatever_is_stored_gets_a_verdict_and_never_a_fault_of_the_grader(assignment_id, seed):
    rng = np.random.default_rng(seed)

    def spoilt(value, spoil=None):
        spoil = spoil or SPOILERS[rng.integers(len(SPOILERS))]
        if callable(value) and not isinstance(value, type):
            return lambda *arguments: spoilt(value(*arguments), spoil)
        try:
            return spoil(value)
        except (IndexError, TypeError, ValueError):
            return value

    drawing = "plt.scatter(*np.random.default_rng(0).normal(size=(2, 50))); plt.imshow([[1]])"
    verdicts = sit_through(assignment_id, spoilt, drawing).verdicts
    assert all(verdict.findings or verdict.credit == 1 for verdict in verdicts.values())
