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
    if expected is None:
        assert row[column] == "", (row["policy"], column, row[column])
        return
    assert math.isclose(float(row[column]), expected, rel_tol=1e-6, abs_tol=1e-12), (
        row["policy"],
        column,
        row[column],
        expected,
    )


def interval(values):
    if np.ptp(values) == 0:
        return None, None
    return stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))


def check(measure):
    # An incomplete run has its count of failures, but no makespan, by which it ranks last.
    series = {}
    for run in rows("runs.csv"):
        value = float(run[measure]) if run[measure] else math.inf
        series.setdefault(run["policy"], []).append(value)
    table = np.array(list(series.values()))
    compared = [row for row in rows("comparisons.csv") if row["measure"] == measure]
    friedman = stats.friedmanchisquare(*np.minimum(table, 1e300))

    tested, p_values = [], []
    for own, row, summary in zip(table, compared, rows("summary.csv"), strict=True):
        same(summary, f"{measure}_high", interval(own[np.isfinite(own)])[1])
        same(row, "friedman_statistic", friedman.statistic)
        same(row, "friedman_p", friedman.pvalue)
        if row["policy"] == row["baseline_policy"]:
            continue
        pairs = list(zip(own, table[0], strict=True))
        differences = np.clip([0 if a == b else a - b for a, b in pairs], -1e300, 1e300)
        # Differences that never vary get no test.
        p = stats.wilcoxon(differences).pvalue if np.ptp(differences) > 0 else None
        same(row, "wilcoxon_p", p)
        if p is not None:
            tested.append(row)
            p_values.append(p)
        same(row, "wins", (differences < 0).sum())
        if measure == "makespan_s":
            logs = [math.log(a / b) for a, b in pairs if math.isfinite(a + b)]
            low = interval(logs)[0]
            same(row, "ratio_low", None if low is None else math.exp(low))

    highest = 0
    for before, index in enumerate(np.argsort(p_values)):
        highest = max(highest, min(1, p_values[index] * (len(p_values) - before)))
        same(tested[index], "holm_p", highest)


check("makespan_s")
check("failures")
