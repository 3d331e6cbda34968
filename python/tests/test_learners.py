import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import idlegrid
from idlegrid import HOUR
from support import ROUGH, attempts, run


class RightNow:
    def predict(self, samples):
        return samples.up[:, -1]


def predictor_of(predict):
    return type("Mine", (), {"predict": staticmethod(predict)})


def test_right_now_in_python_gives_the_built_in_counts_and_schedules():
    keys, own = {"prediction.predictors": ["right-now", "mine"]}, {"mine": RightNow}
    study = idlegrid.predict(ROUGH, predictors=own, set=keys, figures=False)
    for name in ["accuracy", "lookahead", "survival", "calibration"]:
        table = study.tables[name].set_index("predictor")
        assert np.array_equal(*(table.loc[[own]].fillna(-1) for own in ("mine", "right-now")))
    assert 0 < study.tables["accuracy"]["correct"][0] < study.tables["accuracy"]["predictions"][0]
    # Rehearsals copy the predictor.
    results = run(ROUGH, keys | {"scheduler.policies": ["best-selection"]}, predictors=own)
    schedules = attempts(results, "best-selection")
    assert schedules[:3] == schedules[3:]


def test_samples_by_hand():
    seen = []

    def predict(samples):
        seen.append(samples)
        return np.zeros(2)

    # Machine b is down at the sample of hour 2, and for a moment between those of hours 3 and 4.
    rows = [("a", 0, 99), ("b", 0, 1.5), ("b", 2.5, 3.2), ("b", 3.4, 99)]
    scenario = {
        "trace": {
            "file": pd.DataFrame(rows, columns=["machine", "start", "end"]),
            "time_unit": "h",
            "start": "4h",
        },
        "workload": {"tasks": 1, "work": 1},
        "scheduler": {"policies": ["mct"]},
        "prediction": {"predictors": ["mine"], "history": "4h"},
    }
    run(scenario, predictors={"mine": predictor_of(predict)}, debug=True)
    assert [(own.now / HOUR, own.up.shape[1]) for own in seen[-2:]] == [(-1, 4), (0, 4)]
    assert seen[-1].step == HOUR
    assert seen[-1].up.tolist() == [[1, 1, 1, 1], [1, 0, 1, 1]]
    assert seen[-1].stayed_up.tolist() == [[1, 1, 1, 1], [1, 0, 0, 0]]


def test_hazards_reach_the_plan_by_machine_and_step():
    chances = []

    class Look:
        def decide(self, plan):
            chances.extend(plan.survival(m, 0, hours * HOUR) for m in (0, 1) for hours in (1, 3))
            plan.call("mct")

    hazards = np.asfortranarray([[0.5, 0.0], [0.0, 0.5]], dtype=np.float32)
    scenario = {
        "machines": {"count": 2},
        "workload": {"tasks": 1, "work": 1},
        "scheduler": {"policies": ["look"]},
        "prediction": {"predictors": ["mine"]},
    }
    run(scenario, policies={"look": Look}, predictors={"mine": predictor_of(lambda _: hazards)})
    assert chances == pytest.approx([0.5, 0.5, 1, 0.25])


@pytest.mark.parametrize(
    "forecast, note",
    [
        (np.ones(12, dtype=int), "booleans for states or floats"),
        (None, "booleans for states or floats"),
        (np.zeros((3, 12)), "the shape (12,) or (12, steps), not (3, 12)"),
        (np.zeros((12, 0)), "is empty"),
        (np.full(12, np.nan), "the hazard NaN is not between 0 and 1"),
    ],
)
def test_a_bad_forecast_is_an_error_of_its_runs(forecast, note):
    keys, own = {"prediction.predictors": ["mine"]}, {"mine": predictor_of(lambda _: forecast)}
    assert note in run(ROUGH, keys, predictors=own).runs["note"][0]
    with pytest.raises(idlegrid.IdlegridError, match="the predictor `mine` failed"):
        idlegrid.predict(ROUGH, predictors=own, set=keys)


SELECTOR = {
    "selector.learn_from": "rehearsals",
    "selector.cases": 30,
    "selector.candidates": ["max-min", "min-min", "mct"],
}


def test_a_classifier_drives_a_selector():
    class Last:
        def fit(self, rows, classes):
            assert rows.shape == (len(classes), 23)

        def predict(self, rows):
            return [2]

    entries = ["mct", "last", "max-min", {"name": "dummy", "constant": 0, "label": "first"}]
    classifiers = {"last": Last, "dummy": DummyClassifier(strategy="constant")}
    results = run(ROUGH, SELECTOR | {"scheduler.policies": entries}, classifiers=classifiers)
    assert attempts(results, "last") == attempts(results, "mct")
    assert attempts(results, "first") == attempts(results, "max-min")


def test_select_scores_classifiers_of_scikit_learn_and_seeds_them():
    entries = [{"name": "tree", "max_depth": 2}, {"name": "extra", "n_estimators": 1}]
    keys = SELECTOR | {"selector.classifiers": [*entries, "nnge"], "selector.cases": 12}
    classifiers = {"tree": DecisionTreeClassifier, "extra": ExtraTreesClassifier()}
    first, second = (
        idlegrid.select(ROUGH, classifiers=classifiers, set=keys, figures=False).tables["confusion"]
        for _ in range(2)
    )
    assert set(first["classifier"]) == {"tree(max_depth=2)", "extra(n_estimators=1)", "nnge"}
    assert first.equals(second)


def test_a_classifier_that_refuses_a_single_class_serves_where_one_candidate_always_wins():
    # Shortest first gives the least mean flow time on equal machines.
    scenario = {
        "machines": {"count": 4},
        "workload": {"tasks": 30, "work": {"exponential": "1h"}},
        "scheduler": {"policies": ["min-min", "logistic"]},
        "selector": {"candidates": ["max-min", "min-min"], "objective": "flow-mean", "cases": 5},
    }
    results = run(scenario, {}, classifiers={"logistic": LogisticRegression()})
    assert attempts(results, "logistic") == attempts(results, "min-min")
