"""Min-Min, as a policy to start from. Each run starts this program anew."""

from idlegrid_policy import Grid, serve


def decide(grid: Grid) -> None:
    """Called at every instant at which anything has happened."""
    if grid.is_pass:
        grid.take_back_queued()
    tasks, machines = sorted(grid.pending.values(), key=lambda task: task.id), grid.up_machines()
    if not tasks or not machines:
        return
    prices = grid.completions(tasks, machines)  # with a predictor, these count the risk
    while tasks:
        row = min(range(len(tasks)), key=lambda row: min(prices[row]))
        column = prices[row].index(min(prices[row]))
        grid.assign(tasks.pop(row), machines[column])
        del prices[row]
        # Only the prices of the machine that took the task have changed.
        for own, [price] in zip(prices, grid.completions(tasks, [machines[column]]), strict=True):
            own[column] = price


if __name__ == "__main__":
    serve(decide)
