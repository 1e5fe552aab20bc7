"""igraph's side of `cargo xtask bench topology`.

    igraph_topology.py regular FILE NODES DEGREE   writes a random regular graph
    igraph_topology.py distances FILE              times average_path_length
    igraph_topology.py shortest FILE               times betweenness
    igraph_topology.py fabric-distances FILE       times closeness from a few hosts, scaled up to all
    igraph_topology.py fabric-shortest FILE        the same for betweenness between hosts

Only the call itself is timed, without starting Python or reading the file.
"""

import random
import sys
import time
from collections.abc import Callable

import igraph

SOURCES: int = 128


def report(column: str, compute: Callable[[], float]) -> None:
    started: float = time.perf_counter()
    value: float = compute()
    print(f"seconds,{column}\n{time.perf_counter() - started},{value!r}")


def report_fabric(task: str, graph: igraph.Graph) -> None:
    hosts: list[int] = graph.vs.select(_degree=1).indices
    sources: list[int] = hosts[:: len(hosts) // SOURCES]
    started: float = time.perf_counter()
    if task == "fabric-distances":
        graph.closeness(vertices=sources)
    else:
        relayed: float = 2 * sum(graph.betweenness(sources=sources, targets=hosts))
    seconds: float = (time.perf_counter() - started) * len(hosts) / len(sources)
    if task == "fabric-distances":
        mean: float = sum(graph.distances(hosts[0], hosts)[0]) / (len(hosts) - 1)
        print(f"seconds,mean_distance\n{seconds},{mean!r}")
    else:
        print(f"seconds,mean_hops\n{seconds},{1 + relayed / len(sources) / (len(hosts) - 1)!r}")


def main(task: str, path: str, *size: str) -> None:
    if task == "regular":
        random.seed(1)
        igraph.Graph.K_Regular(*map(int, size)).write_edgelist(path)
        return
    graph: igraph.Graph = igraph.Graph.Read_Edgelist(path, directed=False)
    if task.startswith("fabric"):
        report_fabric(task, graph)
    elif task == "distances":
        report("mean_distance", graph.average_path_length)
    else:
        # Betweenness counts unordered pairs, and a load counts messages both ways.
        report("max_load", lambda: 2 * max(graph.betweenness()))


if __name__ == "__main__":
    main(*sys.argv[1:])
