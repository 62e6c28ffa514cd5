"""How many needs in plain words come out exactly right, and how long they take.

    python -m benchmarks.help_needs [tuning|held_out] [--misses]

The needs are model-labelled. Change the reader and the dictionaries with `tuning` in view only.
"""

import argparse
import time

import numpy as np

from harness.help_accuracy import engine, is_exact, needs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("needs", nargs="?", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    rows, right, times = needs(options.needs), 0, []
    for row in rows:
        product = engine(row["product"])
        product.recommend_selections("")
        product.check()
        start = time.process_time()
        reply = product.recommend_selections(row["text"])
        times.append(1000 * (time.process_time() - start))
        right += is_exact(reply, row)
        if options.misses and not is_exact(reply, row):
            print(f"{row['text']!r}: {[found.label for found in reply.understood]}, unused {reply.unused}")
    print(f"{right} of {len(rows)} right. CPU ms: {np.median(times):.1f} median, {max(times):.1f} worst.")


if __name__ == "__main__":
    main()
