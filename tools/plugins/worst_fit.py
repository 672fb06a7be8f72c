#!/usr/bin/env python3
"""Worst fit, as in worst_fit.c: the node with most free GPUs, and Slurm's best-fit chunk on it.

    chunksim run SCENARIO --allocator 'exec:python3 worst_fit.py'
"""

import json
import sys
from typing import Any

Message = dict[str, Any]


class WorstFit:
    def __init__(self, hello: Message) -> None:
        self.weights = [node["weight"] for node in hello["nodes"]]
        self.domains = [hello["kinds"][node["kind"]]["domains"] for node in hello["nodes"]]
        self.free = [{gpu for domain in domains for gpu in domain["gpus"]}
                     for domains in self.domains]

    def count_free(self, node: int, gpu_type: str | None) -> int:
        for wanted in gpu_type.split("|") if gpu_type else []:
            for domain in self.domains[node]:
                if domain["type"] == wanted:
                    return len(self.free[node].intersection(domain["gpus"]))
        return len(self.free[node])

    def choose_nodes(self, question: Message) -> list[int]:
        for change in question["changes"]:
            self.free[change["node"]] = set(change["free_gpus"])
        gpu_type = question["job"]["gpu_type"]
        nodes = [node for first, last in question["candidates"] for node in range(first, last + 1)]
        return sorted(nodes, key=lambda n: (self.weights[n], -self.count_free(n, gpu_type), n))


def answer(message: Message) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    allocator = WorstFit(json.loads(sys.stdin.readline()))
    answer({"protocol": 1, "complete": True})
    for question in map(json.loads, sys.stdin):
        if question["type"] == "nodes":
            answer({"nodes": allocator.choose_nodes(question)})
        elif question["type"] == "gpus":
            answer({"rule": "best-chunk"})


if __name__ == "__main__":
    main()
