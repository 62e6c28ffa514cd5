import shutil

import pytest

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.help.documents import check_help, read_manual
from tests.help.shop import DICTIONARY, DOCUMENTS, article, shop

FAULTS = {
    "no front matter": ("help/x.md", "# Title\n", 1, "start with a line +++"),
    "yaml front matter": ("help/x.md", "---\ntitle: X\n---\n", 1, "start with a line +++"),
    "broken toml": ("help/x.md", '\n+++\ntitle = "X"\nterms = tea\n+++\n', 4, "not valid TOML"),
    "no title": ("help/x.md", "+++\nterms = []\n+++\n", None, "'title' is missing"),
    "empty title": ("help/x.md", article(" ", []), 2, "empty"),
    "unknown key": ("help/x.md", article("X", [], more="keyword = []\n"), 4, "'keywords'"),
    "wrong type": ("help/x.md", '+++\ntitle = "X"\nterms = "tea"\n+++\n', 3, "list"),
    "unknown term": ("help/x.md", article("X", ["tea", "cofee"]), 3, "Did you mean 'coffee'?"),
    "dead link": ("help/x.md", article("X", [], "A\n\nSee [this](senca.md)."), 8, "Did you mean 'sencha'?"),
    "colon in name": ("help/part:x.md", article("X", []), None, "colon"),
    "too long": ("help/x.md", article("X", [], "a" * limits.HELP_ARTICLE_CHARACTERS), None, "at most"),
    "two meanings": (
        "help/dictionary.toml",
        DICTIONARY + 'milk = ["Cuppas"]\n',
        9,
        "already stands for 'tea'",
    ),
    "no words": ("help/dictionary.toml", DICTIONARY + 'milk = ["?"]\n', 9, "needs a letter"),
    "unknown parent": ("help/dictionary.toml", DICTIONARY.replace('= "tea"', '= "teal"'), 2, "mean 'tea'?"),
    "circle": ("help/dictionary.toml", DICTIONARY.replace("{", '{ tea = "matcha",'), 2, "under itself"),
    "unknown answer": ("help/dictionary.toml", DICTIONARY + "[needs.use]\ncofee = []", 10, "mean 'coffee'?"),
    "separator": ("help/dictionary.toml", DICTIONARY + '"a > b" = []\n', 9, "cannot hold '>'"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_file_line_and_cause(fault):
    path, text, line, cause = FAULTS[fault]
    with pytest.raises(FileError) as refusal:
        check_help(shop(DOCUMENTS | {path: text}))
    assert (refusal.value.file, refusal.value.line) == (path, line)
    assert cause in refusal.value.cause


def test_a_rule_that_names_a_missing_article_is_refused():
    documents = {path: text for path, text in DOCUMENTS.items() if path != "help/boiling.md"}
    with pytest.raises(FileError, match=r"product\.toml: rules\.size has help = 'boiling'"):
        check_help(shop(documents))


def test_windows_line_ends_and_a_leading_blank_line_change_nothing():
    saved = {path: "\r\n" + text.replace("\n", "\r\n") for path, text in DOCUMENTS.items()}
    assert read_manual(shop(saved)).articles == read_manual(shop()).articles


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_an_article_saved_in_another_encoding_reads_the_same(tmp_path, encoding):
    folder = shutil.copytree(resource_folder("seed") / "bike", tmp_path / "bike")
    clean = read_manual(read_product(folder)).articles
    path = folder / "help" / "gears.md"
    path.write_bytes(path.read_text(encoding="utf-8").encode(encoding))
    assert read_manual(read_product(folder)).articles == clean


def test_tags_may_be_synonyms_in_any_letter_case():
    manual = read_manual(shop(DOCUMENTS | {"help/x.md": article("X", ["CUPPA", "Teas", "Beverages"])}))
    assert [manual.dictionary.terms[term] for term in manual.articles[manual.own_articles - 1].terms] == [
        "tea",
        "drink",
    ]


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        ("## Heading\n\nSee **the**\n[guide](sencha.md).\n\nMore.", "See the guide."),
        ("# Heading\n \nFirst.\n\t\nMore.", "First."),
        ("Short. " + "word " * 60, "Short."),
        ("word " * 60, "word " * 47 + "word…"),
        ("", ""),
    ],
)
def test_the_summary_is_the_first_paragraph_as_plain_text(body, summary):
    manual = read_manual(shop(DOCUMENTS | {"help/x.md": article("X", [], body)}))
    assert manual.articles[manual.own_articles - 1].summary == summary
