"""Recomputes overall.csv from runs.csv. Every run must be complete."""

import csv
import sys
from pathlib import Path

import numpy as np
from scipy import stats


def rows(name):
    with (Path(sys.argv[1]) / name).open() as file:
        return list(csv.DictReader(file))


def check(measure):
    runs = {}
    for run in rows("runs.csv"):
        points = runs.setdefault((run["policy"], run["predictor"]), {})
        points.setdefault((run["case"], run["workload.tasks"]), []).append(float(run[measure]))
    # By series, point and replication. The first series is the baseline.
    values = np.array([list(points.values()) for points in runs.values()])
    means = values.mean(axis=2)
    regrets = means / means.min(axis=0) - 1
    ranks = stats.rankdata(values, axis=0).mean(axis=(1, 2))
    if measure == "failures":
        # The delta method: each replication's effect on the logarithm of a ratio of means.
        relative = values / means[:, :, None]
        logs = np.log(means / means[0])[:, :, None] + relative - relative[0]
    else:
        logs = np.log(values / values[0])

    stored = [row for row in rows("overall.csv") if row["measure"] == measure]
    assert [(row["policy"], row["predictor"]) for row in stored] == list(runs)
    for row, own, regret, rank in zip(stored, logs.mean(axis=1), regrets, ranks, strict=True):
        half = stats.t.ppf(0.975, len(own) - 1) * stats.sem(own)
        expected = {
            "ratio": np.exp(own.mean()),
            "ratio_low": np.exp(own.mean() - half),
            "ratio_high": np.exp(own.mean() + half),
            "regret_mean": regret.mean(),
            "regret_worst": regret.max(),
            "mean_rank": rank,
        }
        if row is stored[0]:
            # The baseline's ratio to itself never varies, and has no interval.
            assert row["ratio_low"] == row["ratio_high"] == ""
            del expected["ratio_low"], expected["ratio_high"]
        for column, value in expected.items():
            assert np.isclose(float(row[column]), value, rtol=1e-6), (row, column, value)


check("makespan_s")
check("flow_mean_s")
check("failures")
