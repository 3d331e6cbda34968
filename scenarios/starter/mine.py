"""Min-Min, as a policy to start from. Each run starts this program anew."""

from idlegrid_policy import Grid, Machine, Task, serve


def completion(grid: Grid, task: Task, machine: Machine) -> float:
    """Ready time plus run time; with a predictor, the run counts more the riskier it is."""
    ready, run = grid.ready(machine), grid.estimate(task, machine)
    return ready + run / max(grid.survival(machine, grid.now + ready, run), 0.01)


def decide(grid: Grid) -> None:
    """Called at every instant at which anything has happened."""
    if grid.is_pass:
        grid.take_back_queued()
    machines = grid.up_machines()
    while grid.pending and machines:
        pairs = ((task, machine) for task in grid.pending.values() for machine in machines)
        task, machine = min(pairs, key=lambda p: (completion(grid, *p), p[0].id, p[1].id))
        grid.assign(task, machine)


if __name__ == "__main__":
    serve(decide)
