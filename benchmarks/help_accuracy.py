"""How often the help of seed/pc ranks the right article first, and in the top three.

    python -m benchmarks.help_accuracy [tuning|held_out|blind] [--misses] [--no-keywords]

The questions are model-labelled, with one right article each. Change the help with `tuning` in view only.
"""

import argparse
import re
from dataclasses import replace

from harness.help_accuracy import pickwell_top_three, questions
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.core.text.tokens import stems
from pickwell.help.library import Library


def tfidf_top_three(library):
    """The same articles and stems, with titles, questions and keywords counted three times."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer=stems, sublinear_tf=True)
    vectors = vectorizer.fit_transform(
        " ".join([*[article.title, *article.questions, *article.keywords] * 3, article.text])
        for article in library.articles
    )

    def top_three(question):
        scores = (vectors @ vectorizer.transform([question]).T).toarray().ravel()
        return [library.articles[row].id for row in (-scores).argsort(kind="stable")[:3]]

    return top_three


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="?", choices=["tuning", "held_out", "blind"], default="blind")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--no-keywords", action="store_true")
    options = parser.parse_args()
    product = read_product(resource_folder("seed") / "pc")
    if options.no_keywords:
        keywords = re.compile(r"^keywords = \[.*?^\]\n", re.DOTALL | re.MULTILINE)
        product = replace(
            product, documents={path: keywords.sub("", text) for path, text in product.documents.items()}
        )
    library = Library(product)
    asked = questions(options.questions)
    print("| Search | Asker | Questions | First | Top 3 |\n|---|---|---|---|---|")
    for name, engine in (("Pickwell", pickwell_top_three), ("scikit-learn tf-idf", tfidf_top_three)):
        top_three = engine(library)
        results = [(row, top_three(row["question"])) for row in asked]
        for asker in ("all", "novice", "expert"):
            group = [(row["article"], found) for row, found in results if asker in ("all", row["asker"])]
            first = sum(right in found[:1] for right, found in group) / len(group)
            among = sum(right in found for right, found in group) / len(group)
            print(f"| {name} | {asker} | {len(group)} | {first:.0%} | {among:.0%} |")
        for row, found in results if options.misses and name == "Pickwell" else ():
            if row["article"] not in found:
                print(f"  {row['question']!r}: wanted {row['article']}, found {', '.join(found)}")


if __name__ == "__main__":
    main()
