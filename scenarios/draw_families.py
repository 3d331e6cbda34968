"""Writes scenarios with random settings, to judge a selector on workloads that nobody chose."""

import argparse
from pathlib import Path
from random import Random

POLICIES = ["max-min", "min-min", "sufferage", "minql", "minql-plain", "dmect", "dmect2", "ep-nnge"]


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def matrix(random: Random, minutes: float) -> str:
    """An ETC matrix whose entries average about `minutes`."""
    consistency = random.choice(["consistent", "semi-consistent", "inconsistent"])
    if random.random() < 0.4:
        machine = log_uniform(random, 10, 100)
        method, shape = "range", f"task = {240 * minutes / machine:.0f}, machine = {machine:.0f}"
    else:
        task, machine = random.uniform(0.1, 0.9), random.uniform(0.1, 0.9)
        method = "cvb"
        shape = f'mean = "{minutes:.0f}m", task = {task:.2f}, machine = {machine:.2f}'
    return f'workload.etc.{method} = {{ {shape}, consistency = "{consistency}" }}'


def speeds_and_work(random: Random, minutes: float) -> str:
    """Tasks that take about `minutes` on an average machine."""
    heterogeneity = log_uniform(random, 0.5, 45)
    work = minutes * (1 + heterogeneity / 2)
    shapes = [
        f'lognormal = {{ median = "{work:.0f}m", sigma = {random.uniform(0.3, 1.2):.2f} }}',
        f'weibull = {{ scale = "{work:.0f}m", shape = {random.uniform(0.7, 2):.2f} }}',
        f'uniform = ["{0.3 * work:.0f}m", "{1.7 * work:.0f}m"]',
    ]
    return f"machines.heterogeneity = {heterogeneity:.1f}\nworkload.work.{random.choice(shapes)}"


def family(seed: int) -> str:
    random = Random(seed)
    machines = int(log_uniform(random, 8, 120))
    tasks = min(500, int(machines * log_uniform(random, 1, 20)))
    minutes = log_uniform(random, 20, 400)
    gap = 60 * minutes / machines / log_uniform(random, 1, 5)
    burst = tasks // 4
    arrivals = [
        '"at-once"',
        f'{{ poisson = "{gap:.0f}s" }}',
        f'{{ bursts = {{ size = {burst}, every = "{gap * burst:.0f}s" }} }}',
    ]
    error = random.uniform(0.1, 0.9) if random.random() < 0.5 else 0
    run_times = matrix if random.random() < 0.4 else speeds_and_work
    return f"""experiment = {{ seed = {seed}, replications = 200 }}
trace.model = "{random.choice(["planetlab", "microsoft"])}"
trace.sample = {machines}
{run_times(random, minutes)}
workload.tasks = {tasks}
workload.arrivals = {random.choices(arrivals, [3, 1, 1])[0]}
workload.estimate_error = {error:.2f}
scheduler.policies = {POLICIES}
"""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=101, help="the first family's seed")
    parser.add_argument("--count", type=int, default=40)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for number in range(arguments.first, arguments.first + arguments.count):
        (arguments.folder / f"drawn-{number}.toml").write_text(family(number))
