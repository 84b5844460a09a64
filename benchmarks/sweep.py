"""Look for slow spots: python benchmarks/sweep.py fits|methods [--rows N ...] [--only WORD].

fits: designs that the engine was not tuned on, through each interface.
methods: every other public function and command, on one model.
Each is timed beside its fastest Python peer, if it has one.
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from simulated import survey
from sweep_fits import fits
from sweep_methods import methods

# A peer is left out if, at its pace on fewer rows, it would take longer than this.
MOST_PEER_SECONDS = 30


def seconds(call, enough=0.5):
    """The best of the calls that fit in a short while. The first may have to load code."""
    times = []
    while len(times) < 30 and sum(times) < (enough if len(times) > 1 else 3):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def sweep(cases, sizes, only):
    before = {}
    for n in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, ours, peers in cases(survey(n), Path(folder)):
                if only not in name:
                    continue
                warnings.simplefilter("ignore")  # importing statsmodels turns some back on
                own, times = seconds(ours), {}
                for peer, call in peers.items():
                    past = before.setdefault((name, peer), {0: 0.0})
                    if _expected(past, n) < MOST_PEER_SECONDS:
                        try:
                            times[peer] = past[n] = seconds(call)
                        except (np.linalg.LinAlgError, ValueError):
                            continue  # as under separation
                line = f"{n:>9,} {name:<26}{own:9.4f} s"
                if times:
                    line += f"{min(times.values()) / own:7.1f}x {min(times, key=times.get)}"
                print(line + " (peers too slow)" * bool(peers and not times), flush=True)


def _expected(past, n):
    if len(past) < 2:
        return 0
    (few, first), (more, last) = sorted(past.items())[-2:]
    return last + (last - first) * (n - more) / (more - few) if few else last


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["fits", "methods"])
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 20_000, 2_000_000])
    parser.add_argument("--only", default="", help="only the cases with this in their names")
    args = parser.parse_args()
    sweep({"fits": fits, "methods": methods}[args.what], args.rows, args.only)
