"""Samples by name, and their medians and spread."""

import math
import statistics
from collections import defaultdict


class Figures:
    def __init__(self):
        self.samples = defaultdict(list)
        self.skipped = {}

    def add(self, name, *values):
        self.samples[name] += values

    def summary(self):
        """Each name gives its median, and `spread` the rest."""
        medians = {name: round(statistics.median(values), 2) for name, values in self.samples.items()}
        spread = {name: _spread(sorted(values)) for name, values in self.samples.items()}
        return medians | {"spread": spread, "skipped": self.skipped}

    def __str__(self):
        summary = self.summary()
        rows = [("", "median", "min", "p95", "max", "samples")]
        rows += [(name, summary[name], *spread.values()) for name, spread in summary["spread"].items()]
        lines = [f"{name:<32}" + "".join(f"{cell:>10}" for cell in cells) for name, *cells in rows]
        return "\n".join(lines + [f"{name} was skipped: {why}" for name, why in self.skipped.items()])


def _spread(ordered):
    p95 = ordered[math.ceil(0.95 * len(ordered)) - 1]
    return {
        "min": round(ordered[0], 2),
        "p95": round(p95, 2),
        "max": round(ordered[-1], 2),
        "samples": len(ordered),
    }
