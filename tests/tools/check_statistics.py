"""Recomputes a result folder's statistics with SciPy, and compares them with the stored ones."""

import csv
import math
import sys
from pathlib import Path

import numpy as np
from scipy import stats


def rows(name):
    with (Path(sys.argv[1]) / name).open() as file:
        return list(csv.DictReader(file))


def same(row, column, expected):
    assert math.isclose(float(row[column]), expected, rel_tol=1e-6, abs_tol=1e-12), (
        row["policy"],
        column,
        row[column],
        expected,
    )


def interval(values):
    if np.ptp(values) == 0:
        return values[0], values[0]
    return stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))


def check(measure):
    # A run that did not complete ranks last.
    series = {}
    for run in rows("runs.csv"):
        value = float(run[measure]) if run["status"] == "complete" else math.inf
        series.setdefault(run["policy"], []).append(value)
    table = np.array(list(series.values()))
    compared = [row for row in rows("comparisons.csv") if row["measure"] == measure]
    friedman = stats.friedmanchisquare(*np.minimum(table, 1e300))

    p_values = []
    for own, row, summary in zip(table, compared, rows("summary.csv"), strict=True):
        same(summary, f"{measure}_high", interval(own[np.isfinite(own)])[1])
        same(row, "friedman_statistic", friedman.statistic)
        same(row, "friedman_p", friedman.pvalue)
        if row["policy"] == row["baseline_policy"]:
            continue
        pairs = list(zip(own, table[0], strict=True))
        differences = np.clip([0 if a == b else a - b for a, b in pairs], -1e300, 1e300)
        p_values.append(stats.wilcoxon(differences).pvalue if differences.any() else 1)
        same(row, "wilcoxon_p", p_values[-1])
        same(row, "wins", (differences < 0).sum())
        if measure == "makespan_s":
            logs = [math.log(a / b) for a, b in pairs if math.isfinite(a + b)]
            same(row, "ratio_low", math.exp(interval(logs)[0]))

    highest = 0
    for before, index in enumerate(np.argsort(p_values)):
        highest = max(highest, min(1, p_values[index] * (len(p_values) - before)))
        same(compared[index + 1], "holm_p", highest)


check("makespan_s")
check("failures")
