"""Find the best values and policy of a map or a toy-text environment."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

import qbrain
from qbrain.cli import common
from qbrain.planning import METHODS

# More than this would scroll the summary away; --json and --plot show everything.
_MOST_PRINTED_COLUMNS = 40
_MOST_PRINTED_ROWS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_environment(parser)
    parser.add_argument(
        "--gamma", type=float, default=0.99, help="the discount, from 0 to 1 (default: 0.99)"
    )
    parser.add_argument("--method", choices=METHODS, default="fastest")
    parser.add_argument(
        "--tolerance", type=float, help="the largest error in any value (default: 1e-8)"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="save a brain that plays the solution"
    )
    parser.add_argument("--force", action="store_true", help="let --out replace an existing file")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw the values and the policy")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def _grid_of(env: Any, model: qbrain.Model) -> tuple[list[str], str] | None:
    """The rows of cells and each action's direction, if the states lie on a grid."""
    if model.shape:
        return model.cells, "^>v<"
    game = env.unwrapped
    if type(game).__name__ == "FrozenLakeEnv":
        return [row.tobytes().decode() for row in game.desc], "<v>^"
    if type(game).__name__ == "CliffWalkingEnv":
        rows, columns = game.shape
        return [*["." * columns] * (rows - 1), "S" + "C" * (columns - 2) + "G"], "^>v<"
    return None


def _print_grid(solution: qbrain.Solution, cells: list[str], moves: str) -> None:
    letters = "".join(cells)
    live = [letter in ".SF" for letter in letters]
    values = [
        f"{value:z.2f}" if alive else letter
        for value, letter, alive in zip(solution.values, letters, live, strict=True)
    ]
    arrows = [
        moves[action] if alive and action >= 0 else letter
        for action, letter, alive in zip(solution.policy, letters, live, strict=True)
    ]
    for title, words in ("Values", values), ("Policy", arrows):
        print(f"\n{title}")
        width = max(map(len, words))
        for row in np.reshape(words, (len(cells), -1)):
            print(" ".join(word.rjust(width) for word in row))


def _print_list(solution: qbrain.Solution) -> None:
    print("\n   state        value  action")
    for state in range(min(solution.model.states, _MOST_PRINTED_ROWS)):
        print(f"{state:8} {solution.values[state]:z12.4f} {solution.policy[state]:7}")
    if solution.model.states > _MOST_PRINTED_ROWS:
        print("     ... --json prints all states")


def run(options: argparse.Namespace) -> int:
    common.check_plot(options.plot, options.out, Path(options.env))
    if options.out:
        common.check_new_brain(options.out, options.force)
    with common.environment(options) as env:
        model = env if isinstance(env, qbrain.Model) else qbrain.Model.from_gymnasium(env)
        solution = qbrain.solve(
            model, options.gamma, method=options.method, tolerance=options.tolerance
        )
        grid = _grid_of(env, model)
        start_value = solution.start_value
        if options.out:
            brain = qbrain.Brain(
                "q_learning", states=model.states, actions=model.actions, gamma=options.gamma
            )
            brain.start_from(solution)
            brain.save(options.out)

    if options.plot:
        from qbrain import plots

        title = f"{Path(options.env).name}: best values and policy at gamma {options.gamma:g}"
        if grid:
            plots.grid_solution(options.plot, title, solution.values, solution.policy, *grid)
        else:
            plots.values_by_state(options.plot, title, solution.values, solution.policy)
    if options.json:
        print(
            json.dumps(
                {
                    "start_value": start_value,
                    "error_bound": solution.error_bound,
                    "sweeps": solution.sweeps,
                    "values": solution.values.tolist(),
                    "policy": solution.policy.tolist(),
                }
            )
        )
        return 0
    print(
        f"Solved {model.states:,} states in {solution.sweeps:,} sweeps, "
        f"to within {solution.error_bound:.1g}. The start is worth {start_value:z.6g}."
    )
    if grid and len(grid[0]) <= _MOST_PRINTED_ROWS and len(grid[0][0]) <= _MOST_PRINTED_COLUMNS:
        _print_grid(solution, *grid)
    else:
        _print_list(solution)
    return 0
