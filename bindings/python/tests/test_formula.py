import pickle

import numpy as np
import pytest

import ordain
from ordain import Formula


def test_inputs_come_in_order_or_by_name():
    share = Formula("food / mouths", ["food", "mouths"])
    assert share(9, 2) == share(9, mouths=2) == share(mouths=2, food=9) == 4.5
    assert str(share.explain(9, 2)) == "food / mouths → 4.5\n├─ food → 9\n└─ mouths → 2"
    with pytest.raises(ordain.Error, match="division by zero"):
        share(9, 0)
    with pytest.raises(ordain.Error, match="`mouths`: it is missing"):
        share(9)
    for args, named in ((1, 2, 3), {}), ((1, 2), {"food": 1}), ((1, 2), {"fod": 1}):
        with pytest.raises(TypeError):
            share(*args, **named)


def test_a_dotted_input_may_come_in_a_dict():
    assert Formula("target.armor * 2", ["target.armor"])(target={"armor": 4}) == 8


def test_arrays_broadcast_and_a_fault_is_nan():
    share = Formula("food / mouths", ["food", "mouths"])
    with pytest.warns(ordain.DiagnosticWarning, match="2 of 6 rows"):
        shares = share.each([[12], [24]], mouths=np.array([4, 0, 8]))
    np.testing.assert_array_equal(shares, [[3, np.nan, 1.5], [6, np.nan, 3]])
    assert share.each([], 2).shape == (0,)
    assert share.each(6, 2) == 3


def test_draws_follow_the_seed_however_they_are_taken():
    singly, together, other = (Formula("random() * n", ["n"], seed=seed) for seed in (7, 7, 8))
    rolls = [singly(2) for _ in range(4)]
    assert together.sample(2, n=2).tolist() == rolls[:2] != other.sample(2, 2).tolist()
    assert pickle.loads(pickle.dumps(together)).each([2, 2]).tolist() == rolls[2:]


def test_silver_tree_takes_objects_and_functions():
    heal = Formula(
        "set(money, money - triple(sum(hero.wounds)))",
        {"money": 0, "hero": {"wounds": [0]}},
        dialect="silvertree",
        functions={"triple(x: number): number": lambda x: x * 3},
    )
    assert heal.eval(90, {"wounds": [10, 5]}) == ordain.Outcome(None, {"money": 45})
