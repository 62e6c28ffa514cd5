"""Advice on a corner shop's list, whose few specs stand in names and notes. The prices are illustrative."""

import pytest

import pickwell
from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product

PARTS = """Category|SKU|Name|Price|Notes
CPU|5600|AMD Ryzen 5 5600 boxed|105|
|5600g|AMD Ryzen 5 5600G boxed|125|
|9800|AMD Ryzen 7 9800X3D|519|
Mainboard|a520|Gigabyte A520M K V2|55|
|b550|MSI B550-A PRO|100|ATX, DDR4
|b850|MSI MAG B850 Tomahawk|229|ATX
|b650i|ASUS ROG Strix B650E-I|269|
RAM|ddr4|Vengeance 16GB DDR4-3200|37|
|ddr5|Flare 32GB DDR5-6000|109|
|laptop|Impact 32GB SO-DIMM DDR5-5600|69|
Graphics|1030|GeForce GT 1030 2GB|79|
|9060|Radeon RX 9060 XT 16GB|369|
|5080|GeForce RTX 5080 16GB|1199|
SSD|nvme|WD Blue SN580 1TB|63|
PSU|650|Basic 650W|55|Bronze
|850|Quiet 850W|129|Gold
|sfx|Small 750W|169|SFX
Cases|micro|Cube|45|mATX, GPU max 360mm
|tower|Tower|90|ATX
|itx|Shoebox|189|ITX, SFX only, GPU max 322mm
Cooling|low|Noctua NH-L9a-AM5|50|
|dual|Thermalright Peerless Assassin 120 SE|38|
Windows|home|Windows 11 Home|119|
|pro|Windows 11 Pro|149|
"""
SERVICES = "Services|assembly|Assembly + 24h test|79|\n|data|Data transfer from old PC|49|\n"
GAMES = {"computer_type": "games"}


def load(folder, text):
    (folder / "list.csv").write_text(text)
    return pickwell.load(folder / "list.csv")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return load(tmp_path_factory.mktemp("list"), PARTS + SERVICES)


def valid(shop, attribute, **selections):
    return set(shop.check(selections).attributes[attribute].valid)


def test_a_dear_gaming_pc_is_a_cooled_tower_with_desktop_memory(shop):
    build = shop.complete(GAMES, goal="popular", budget=300_000).selections
    picks = [build[id_] for id_ in ("cpu", "cooler", "case", "motherboard", "service")]
    assert picks == ["9800", "dual", "tower", "b850", "assembly"]
    assert build["memory"] == {"ddr5": 1}


def test_names_and_notes_rule_out_what_cannot_work(shop):
    assert valid(shop, "memory") == {"ddr4", "ddr5"}
    assert valid(shop, "case", motherboard="b550") == {"tower"}
    assert valid(shop, "case", motherboard="a520") == {"micro", "tower"}
    assert valid(shop, "case", motherboard="b650i") == {"micro", "tower", "itx"}
    assert valid(shop, "power_supply", case="itx") == {"sfx"}
    assert "none" not in valid(shop, "video_card", cpu="5600")
    assert valid(shop, "video_card", **GAMES) == {"9060", "5080"}


def test_a_low_cooler_on_a_hot_processor_is_warned_of(shop):
    notes = shop.check({"cpu": "9800", "cooler": "low"}).notes
    assert "cooler_capacity" in {note.rule for note in notes if note.severity == "warning"}


def test_a_business_pc_gets_windows_pro(shop):
    assert (
        shop.complete({"computer_type": "business"}, goal="popular", budget=80_000).selections["os"] == "pro"
    )


def test_only_those_who_need_it_pay_for_a_service(shop, tmp_path):
    assert valid(shop, "service", **GAMES) == {"assembly"}
    assert valid(shop, "service", computer_type="build_your_own") == {"none", "data"}
    export_product(shop.product, tmp_path / "export.xlsx")
    assert not diff_products(shop.product, read_product(tmp_path / "export.xlsx"))


def test_a_shop_that_does_not_list_assembly_forces_no_other_service_on_anyone(tmp_path):
    shop = load(tmp_path, PARTS + "Services|warranty|Two more years of warranty|59|\n")
    assert valid(shop, "service", **GAMES) == {"none", "warranty"}
    assert shop.complete(GAMES, goal="popular", budget=150_000).selections["service"] == "none"


def test_a_checked_fit_is_preferred_where_ten_cases_of_many_state_their_size(tmp_path):
    others = "".join(f"|case{n}|Tower {n}|{90 + (n < 10)}|{'ATX' * (n < 10)}\n" for n in range(30))
    shop = load(tmp_path, PARTS.replace("|tower|Tower|90|ATX\n", others))
    assert shop.complete(GAMES, goal="popular", budget=300_000).selections["case"] == "case0"


def test_the_one_case_that_states_its_size_is_not_advised_to_everyone(tmp_path):
    others = "".join(f"|case{n}|Tower {n}|{80 + n}|\n" for n in range(5))
    text = PARTS.replace("mATX, GPU max 360mm", "").replace("|90|ATX\n", f"|90|\n{others}")
    assert load(tmp_path, text).complete(GAMES, goal="popular", budget=300_000).selections["case"] != "itx"


def test_a_reason_that_rests_on_the_price_alone_says_so(shop):
    why = shop.complete(GAMES | {"motherboard": "a520"}, goal="popular", budget=250_000).why
    assert "a roomier or better built case (going by the price)" in why["case"]
    assert "going by the price" not in why["power_supply"]
    assert "it gives probably faster graphics" in why["video_card"]


def test_a_reason_states_no_figure_that_the_list_lacks(tmp_path):
    text = PARTS.replace("|9060|", "|odd|House brand|300|\n|9060|")
    selections = GAMES | {"cpu": "5600"}
    why = load(tmp_path, text).complete(selections, goal="popular", budget=90_000).why["video_card"]
    assert why.startswith(
        "For €69.00 more than House brand, it gives a likely gain that the shop's list lacks"
    )


def test_work_in_3d_prefers_cuda_going_by_the_name(tmp_path):
    text = PARTS.replace("|1030|GeForce GT 1030 2GB|79|", "|5060|GeForce RTX 5060 Ti 16GB|379|")
    text = text.replace("Radeon RX 9060 XT 16GB|369", "Radeon RX 7600 XT 16GB|379")
    assert (
        load(tmp_path, text)
        .complete({"graphics": "3d"}, goal="popular", budget=120_000)
        .selections["video_card"]
        == "5060"
    )


def test_the_categories_may_be_headed_type(shop, tmp_path):
    typed = load(tmp_path, PARTS.replace("Category|", "Type|") + SERVICES)
    assert not diff_products(shop.product, typed.product)
