"""igraph's side of `cargo xtask bench topology`.

    igraph_topology.py regular FILE NODES DEGREE   writes a random regular graph
    igraph_topology.py distances FILE              times average_path_length
    igraph_topology.py shortest FILE               times betweenness

Only the call itself is timed, without starting Python or reading the file.
"""

import random
import sys
import time
from collections.abc import Callable

import igraph


def report(column: str, compute: Callable[[], float]) -> None:
    started: float = time.perf_counter()
    value: float = compute()
    print(f"seconds,{column}\n{time.perf_counter() - started},{value!r}")


def main(task: str, path: str, *size: str) -> None:
    if task == "regular":
        random.seed(1)
        igraph.Graph.K_Regular(*map(int, size)).write_edgelist(path)
        return
    graph: igraph.Graph = igraph.Graph.Read_Edgelist(path, directed=False)
    if task == "distances":
        report("mean_distance", graph.average_path_length)
    else:
        # Betweenness counts unordered pairs, and a load counts messages both ways.
        report("max_load", lambda: 2 * max(graph.betweenness()))


if __name__ == "__main__":
    main(*sys.argv[1:])
