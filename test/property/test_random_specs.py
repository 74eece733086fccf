"""The compiler and the interpreter agree on random specs. `scripts/campaign` tries more."""

import hypothesis
import pytest

from cases import for_cases
from generator import Case, Run
from judge import Fault, Unfit, describe, expectations, find_fault, instabilities
from shrink import shrink

SEEDS, SPECS_A_SEED = range(8), 4


@pytest.mark.parametrize("seed", SEEDS)
def test_compiled_programs_match_the_interpreter(seed):
    @for_cases(seed, SPECS_A_SEED)
    def check(case):
        try:
            fault = find_fault(case)
        except Unfit:
            hypothesis.reject()
        assert not fault, describe(case, fault)

    check()


def test_generated_specs_are_valid_and_most_are_fit_to_judge(tmp_path_factory):
    reasons = []

    @for_cases(seed=100, count=40)
    def note(case):
        try:
            spec, results = expectations(case, tmp_path_factory.mktemp("case"))
            if any(instabilities(spec, settings, out) for settings, (out, _) in results.items()):
                reasons.append("amplifies rounding")
        except Unfit as unfit:
            reasons.append(str(unfit))

    note()
    assert [reason for reason in reasons if reason.startswith("invalid")] == []
    assert len(reasons) <= 10


def is_unstable(text, folder):
    spec, results = expectations(Case(text, (), (Run((), 1, 1, tiny_tiles=False),)), folder)
    return bool(instabilities(spec, (), results[()][0]))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("sin(pi) > 0", True), ("-sin(pi) > 0", True), ("floor(2.0)", True), ("floor(2.5)", False)],
)
def test_only_a_value_within_rounding_of_a_jump_is_unstable(formula, expected, tmp_path):
    assert is_unstable(f"output state {{ u = {formula} }}\n", tmp_path) == expected


@pytest.mark.parametrize(("speed", "expected"), [("2*u", True), ("sin(x)", False)])
def test_only_noise_that_carries_itself_is_unstable(speed, expected, tmp_path):
    text = (
        "grid g { x = periodic(0, 1, 42) }\n"
        "field u[x]: real = noise(1, x)\n"
        f"run(dt: 1, steps: 4) {{ u = interp(u, x: x - {speed}) }}\n"
        "output state { u }\n"
    )
    assert is_unstable(text, tmp_path) == expected


def test_a_failure_shrinks_to_its_cause():
    fault = Fault("wrong", 0, "")
    text = "field u = 1\nrun(dt: 1, steps: 2) {\n  u += 1\n  u = cos(u) + tanh(u)\n}\n"
    case = Case(text, (), (Run((), 1, 1, tiny_tiles=False),))
    smaller, _ = shrink(case, fault, 60, lambda case: fault if "tanh" in case.text else None)
    assert smaller.text.split() == ["u", "=", "1", "+", "tanh(u)"]
