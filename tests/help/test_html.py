from bs4 import BeautifulSoup

from pickwell.catalog.model import Value
from pickwell.help.library import Library
from pickwell.help.replies import article_document, sheet_document
from tests.help.shop import KETTLES, choices, library_with, shop


def rendered(body):
    library = library_with(x=body)
    return BeautifulSoup(
        article_document(library, library.article_rows["x"], choices(library)).html, "html.parser"
    )


def sheet(kettle):
    library = Library(shop(kettles=(kettle,)))
    html = sheet_document(library, library.product, 1, 0, choices(library)).html
    return BeautifulSoup(html, "html.parser")


def test_a_term_is_a_link_once_and_never_in_a_heading_code_or_another_link():
    page = rendered("# Tea\n\n`tea` [tea](sencha.md) cuppa, Green Teas & coffee. More coffee. A drink.")
    links = [(link.text, link["href"]) for link in page.find_all("a")]
    assert links == [("tea", "?article=sencha"), ("Green Teas", "?q=green%20tea"), ("coffee", "?q=coffee")]
    assert page.h2.text == "Tea"
    assert "Green Teas & coffee. More coffee." in page.text
    assert page.small.text == "A sample."


def test_markup_in_an_article_stays_text():
    page = rendered(
        "<script>a()</script> <b onclick=a()>b</b> [c](javascript:a()) ![d](/d.png) &lt;i&gt;"
        "\n\n| e |\n|--:|\n| f |"
    )
    assert {tag.name for tag in page.find_all()} == {
        "p",
        "a",
        "small",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert [link["href"] for link in page.find_all("a")] == ["/d.png"]
    assert "<script>a()</script>" in page.text
    assert not page.select("[style]")


def test_a_sheet_shows_the_data_and_says_what_is_unknown():
    def facts(kettle):
        return {row.th.text: row.td.text for row in sheet(kettle).find_all("tr")}

    assert facts(KETTLES[0]).items() >= {"Holds": "2 l", "Body": "Steel", "In stock": "no"}.items()
    assert facts(KETTLES[0])["Peak power"] == "2200 W"
    assert "49.99" in facts(KETTLES[0])["Price"]
    assert facts(KETTLES[1]).items() >= {"Holds": "unknown", "Price": "unknown"}.items()


def test_markup_in_a_part_stays_text():
    page = sheet(Value("<i>", "<i>", 1, {"litres": 1, "<i>": "<i>"}))
    assert page.i is None
    assert page.text.count("<i>") == 3
