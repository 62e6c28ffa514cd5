"""How many of the broader and narrower topics on offer are true, by a model-labelled list.

python -m benchmarks.help_topics
"""

import re
from dataclasses import replace

from harness.help_accuracy import engine, offered_pairs, true_pairs
from pickwell.help.documents import DICTIONARY_FILE
from pickwell.help.library import Library


def without_parents(product):
    dictionary = re.sub(r"(?m)^\[parents\]\n(.+\n)+", "", product.documents[DICTIONARY_FILE])
    return replace(product, documents={**product.documents, DICTIONARY_FILE: dictionary})


def main():
    print("| Product | Stated parents | Offered | True | Share of the list's pairs |\n|---|---|---|---|---|")
    for name in ("pc", "bike"):
        product, true = engine(name).product, true_pairs(name)
        for stated, version in (("yes", product), ("no", without_parents(product))):
            offered = offered_pairs(Library(version))
            right = sum(pair in true for pair in offered) / len(offered)
            found = len(true.intersection(offered)) / len(true)
            print(f"| {name} | {stated} | {len(offered)} | {right:.1%} | {found:.0%} |")
            for narrower, broader in sorted(set(offered) - true):
                print(f"  False: {narrower} under {broader}")


if __name__ == "__main__":
    main()
