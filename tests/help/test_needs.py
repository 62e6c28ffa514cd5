"""Needs in plain words."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pickwell
from harness import real_products
from harness.help_accuracy import engine, is_exact, needs
from pickwell import InvalidInputError
from pickwell.catalog.model import Quantity, Value
from pickwell.recommend.standalone import StandaloneEngine
from tests.help.shop import shop


def read(text, product="pc"):
    return engine(product).recommend_selections(text)


@pytest.mark.parametrize(("name", "share"), [("tuning", 1), ("held_out", 0.95)])
def test_the_labelled_needs_come_out_exactly_right(name, share):
    rows = needs(name)
    wrong = [row["text"] for row in rows if not is_exact(read(row["text"], row["product"]), row)]
    assert len(rows) - len(wrong) >= share * len(rows), wrong


@pytest.mark.parametrize(
    "text",
    ["1.200", "€1,200", "1200,-", "EUR 1.200,00", "1 200 euros", "1.2k", "twelve hundred", "900 to 1200"],
)
def test_an_amount_is_read_however_it_is_written(text):
    reply = read(f"max {text}")
    assert (reply.budget, reply.unused, reply.notes) == (120_000, [], [])


@pytest.mark.parametrize(
    ("text", "least_gb"),
    [
        ("games at 1440p", 12),
        ("a 4K gaming PC", 16),
        ("gaming PC, 1440p", 12),
        ("Cyberpunk at 4K", 16),
        ("a PC for 1440p", 12),
    ],
)
def test_the_resolution_of_games_asks_for_video_memory(text, least_gb):
    reply, cards = read(text), engine("pc").product.parts()["video_card"]
    assert (reply.selections, reply.unused) == ({"computer_type": "games"}, [])
    assert reply.among == {"video_card": [c.id for c in cards if c.properties["vram_gb"] >= least_gb]}


@pytest.mark.parametrize(
    ("text", "selections"),
    [
        ("4K gaming with an RTX 5070", {"computer_type": "games", "video_card": "gigabyte-rtx-5070"}),
        ("1440p gaming, no video card", {"computer_type": "games", "video_card": "none"}),
        ("a 4K gaming monitor", {"computer_type": "games", "monitor": {"dell-s2722qc": 1}}),
        ("4K video editing", {"graphics": "video"}),
        ("gaming and streaming", {"computer_type": "games", "performance": "good"}),
        ("streaming Netflix", {"computer_type": "standard"}),
    ],
)
def test_resolutions_and_streaming_are_read_by_what_stands_beside_them(text, selections):
    reply = read(text)
    assert (reply.selections, reply.among, reply.unused) == (selections, {}, [])


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("a purple PC for games", ["purple"]),
        ("RTX 4090", ["RTX", "4090"]),
        ("Noctua case", ["Noctua", "case"]),
        ("upgrading from a Ryzen 5600", ["upgrading", "from", "Ryzen", "5600"]),
        ("at least an RTX 5060", ["at", "least"]),
        ("no cats", ["no", "cats"]),
        ("512 GB of RAM", ["512", "GB", "RAM"]),
        ("a 49 inch monitor", ["49", "inch", "monitor"]),
        ("up to 2 keyboards", ["2"]),
        ("a budget PC", ["budget"]),
        ("for games, and I build it myself", ["build", "it", "myself"]),
    ],
)
def test_what_means_nothing_or_cannot_be_met_is_named(text, unused):
    assert read(text).unused == unused


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("gaming 1200", "Read “1200” as the budget."),
        ("$900", "Read “$900” as €900.00, without converting it."),
        ("144hz", "Read “144hz” as a wish for the monitor."),
        ("blendr", "Read “blendr” as “blender”."),
        ("24gb ram", "The nearest choice that meets “24gb ram” is 32 GB."),
        (
            "RTX 5090",
            "2 parts match “RTX 5090”. NVIDIA GeForce RTX 5090 Founders Edition is the cheapest that fits.",
        ),
    ],
)
def test_a_guess_is_never_silent(text, note):
    assert read(text).notes == [note]


@pytest.mark.parametrize(
    ("text", "label", "is_meant"),
    [
        ("AMD not Intel", "AMD, not Intel", lambda cpu: "AMD" in cpu.label),
        ("Intel but not the i3", "Intel, not i3", lambda cpu: "Intel" in cpu.label and "i3" not in cpu.label),
        ("no more than 8 cores", "at most 8 cores", lambda cpu: cpu.properties["cores"] <= 8),
        ("not 8 cores", "not 8 cores", lambda cpu: cpu.properties["cores"] != 8),
        ("AMD 8 core CPU", "AMD 8 core", lambda cpu: "AMD" in cpu.label and cpu.properties["cores"] == 8),
    ],
)
def test_a_label_says_what_its_filter_does(text, label, is_meant):
    reply = read(text)
    ids = [cpu.id for cpu in engine("pc").product.parts()["cpu"] if is_meant(cpu)]
    assert reply.among["cpu"] == ids
    assert reply.understood[0].label == f"Processor: {label} ({len(ids)} to choose from)"


@pytest.mark.parametrize(
    ("text", "count", "specs"),
    [
        ("1440p 165Hz monitor", 1, {"lines": 1440, "refresh_hz": 165}),
        ("4K 27 inch monitor", 1, {"lines": 2160, "inches": 27}),
        ("1440p 180Hz VA monitor", 1, {"lines": 1440, "refresh_hz": 180, "panel": "VA"}),
        ("two 1440p 27 inch 75Hz monitors", 2, {"lines": 1440, "inches": 27, "refresh_hz": 75}),
    ],
)
def test_words_reach_their_noun_across_measures(text, count, specs):
    reply = read(text)
    (monitor,) = parts_left(reply)["monitor"]
    assert (reply.selections, reply.unused) == ({"monitor": {monitor.id: count}}, [])
    assert specs.items() <= monitor.properties.items()


@pytest.mark.parametrize(
    ("text", "selections", "unused"),
    [
        ("Kettle 11 Pro 1500", {"kettle": "Pro"}, []),
        ("Kettle 11 Home", {"kettle": "Home"}, []),
        ("no 9 kg kettle", {}, ["9", "kg", "kettle"]),
    ],
)
def test_a_name_may_go_on_from_its_noun_with_a_figure(text, selections, unused):
    kettles = (
        Value(id_, f"Kettle 11 {id_} OEM", price, {"litres": 3})
        for price, id_ in enumerate(["Home", "Pro"], 1)
    )
    reply = StandaloneEngine(shop(kettles=tuple(kettles))).recommend_selections(text)
    assert (reply.selections, reply.unused) == (selections, unused)


def test_a_refused_amount_is_not_selected():
    assert read("I do not need 64 GB of RAM").selections == {}


def test_a_brand_leaves_the_choice_open():
    reply = read("Noctua cooler")
    assert reply.selections == {}
    assert reply.among["cooler"] == [
        v.id for v in engine("pc").product.parts()["cooler"] if "Noctua" in v.label
    ]


def parts_left(reply):
    left = {id_: own if isinstance(own, dict) else [own] for id_, own in reply.selections.items()}
    left |= reply.among
    attributes = (a for a in engine("pc").product.attributes if a.category and a.id in left)
    return {a.id: [v for v in a.values if v.id in left[a.id]] for a in attributes}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("AMD graphics card with an Intel processor", {"cpu": "Intel", "video_card": "Radeon"}),
        ("AMD graphics card, Intel CPU, 1500", {"cpu": "Intel", "video_card": "Radeon"}),
        ("graphics card with an Intel Core i5", {"cpu": "i5", "video_card": "."}),
        ("cpu amd gpu intel", {"cpu": "AMD", "video_card": "Arc"}),
        ("AMD or Intel graphics card", {"video_card": "Radeon|Arc"}),
        ("AMD or Intel doesn't matter", {}),
        ("don't care about Intel", {}),
    ],
)
def test_a_brand_belongs_to_the_noun_that_it_stands_with(text, names):
    reply = read(text)
    left = parts_left(reply)
    assert (left.keys(), reply.unused) == (names.keys(), [])
    for id_, name in names.items():
        assert all(re.search(name, part.label) for part in left[id_])
        assert id_ == "cpu" or left[id_] == [
            part for part in engine("pc").product.parts()[id_] if re.search(name, part.label)
        ]


@pytest.mark.parametrize(
    ("text", "budget", "parts"),
    [
        ("gaming nvidia graphics card 2000", 200_000, []),
        ("nvidia 2000", 200_000, []),
        ("a 2000 gaming PC", 200_000, []),
        ("corsair 1000", 100_000, []),
        ("RTX 2000", None, ["video_card"]),
        ("nvidia 2000 ada", None, ["video_card"]),
        ("amd 7600", None, ["cpu"]),
    ],
)
def test_a_likely_budget_names_a_part_only_beside_its_other_words(text, budget, parts):
    reply = read(text)
    assert (reply.budget, [id_ for id_ in reply.selections if id_ != "computer_type"]) == (budget, parts)


def test_a_size_and_a_kind_describe_one_drive_and_a_refusal_all():
    def drives(text):
        return {
            id_: {(part.properties.get("kind"), part.properties.get("capacity_gb")) for part in parts}
            for id_, parts in parts_left(read(text)).items()
        }

    assert min(size for _, size in drives("a 2TB SSD")["drive"]) == 2000
    assert drives("1TB SSD and 16TB HDD")["second_drive"] == {("Hard disk", 16000)}
    left = drives("no HDD")
    assert "Hard disk" not in {kind for kind, _ in left["drive"] | left["second_drive"]}


def test_a_keyword_finds_the_names_that_imply_it_and_leaves_the_choice_open():
    product = shop(
        kettles=tuple(Value(name, f"{name} One", 1, {"litres": 3}) for name in ("Acme", "Jet", "Elm"))
    )
    reply = StandaloneEngine(replace(product, keywords={"Acme": ("Jet",)})).recommend_selections(
        "acme kettle"
    )
    assert reply.among == {"kettle": ["Acme", "Jet"]}


def test_labels_and_the_dictionary_s_synonyms_are_enough_and_private_columns_mean_nothing():
    kettles = [
        Value(id_, f"Kettle {id_}", 1, {"litres": 3, "supplier": f"Zeta{id_}"}) for id_ in ("one", "two")
    ]
    kitchen = StandaloneEngine(replace(shop(kettles=tuple(kettles)), published={}))
    reply = kitchen.recommend_selections("a cuppa, zetaone")
    assert (reply.selections, reply.unused) == ({"use": "tea"}, ["zetaone"])


@pytest.mark.parametrize(
    ("name", "text", "selections"),
    [
        ("blind", "linen, 1200 mm wide and 1.5 m high", {"fabric": "linen", "width": 1200, "drop": 1500}),
        ("blind", "120 x 150 cm", {"width": 1200, "drop": 1500}),
        ("blind", "5 m wide", {}),
        ("camper", "with awning and solar panel", {"accessories": {"awning": 1, "solar": 1}}),
        ("camper", "no accessories", {"accessories": "none"}),
        ("trophy", 'large, plaque "No 1, for 50 years"', {"cup": "large", "plaque": "No 1, for 50 years"}),
    ],
)
def test_numbers_tick_boxes_and_texts(tmp_path, name, text, selections):
    product = pickwell.load(getattr(real_products, name)(tmp_path / name))
    assert product.recommend_selections(text).selections == selections


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("2 kettles", {"k2": 2}),
        ("two 2 litre kettles", {"k1": 2}),
        ("3x Turbo and a Mini", {"k1": 3, "k2": 1}),
        ("a Turbo and three kettles", {"k1": 1, "k2": 3}),
        ("three kettles and a Turbo", {"k1": 1, "k2": 3}),
    ],
)
def test_units_are_counted(text, units):
    product = shop(kettles=(Value("k1", "Turbo", 9, {"litres": 2}), Value("k2", "Mini", 5, {"litres": 1})))
    use, kettle = product.attributes
    product = replace(product, attributes=(use, replace(kettle, quantity=Quantity(0, 4))), rules=())
    reply = StandaloneEngine(product).recommend_selections(text)
    assert (reply.selections, reply.unused) == ({"kettle": units}, [])


@pytest.mark.parametrize(
    ("text", "selections", "budget"),
    [
        ("table for six", {"diners": 6}, None),
        ("for 8, under 900", {"diners": 8}, 90_000),
        ("for 900", {}, 90_000),
    ],
)
def test_for_six_answers_the_one_count_that_the_shopper_is_asked(tmp_path, text, selections, budget):
    definition = (
        'label = "Table"\nattributes.diners = { type = "number", min = 2, max = 12, about_shopper = true }'
    )
    reply = pickwell.load(real_products.write(tmp_path, definition)).recommend_selections(text)
    assert (reply.selections, reply.budget, reply.unused) == (selections, budget, [])


def test_a_model_that_the_shopper_has_is_owned():
    reply = read("I already have an RTX 3050")
    assert (reply.selections, reply.owned) == ({"video_card": "msi-rtx-3050-6gb"}, ["video_card"])


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InvalidInputError, match="at most 500"):
        read("a" * 501)


WORDS = "no not 0 2 16 gb tb ram monitor rtx 5070 , . - x € k under or quiet \" ' 1e9 ² ٣ 99999999999999999"


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=10), st.sampled_from([" ", ""])
)
def test_any_text_gives_selections_that_can_be_sent_back(words, space):
    text = space.join(words)
    reply = read(text)
    checked = engine("pc").check(reply.selections, budget=reply.budget, attributes=list(reply.selections))
    for id_, selection in reply.selections.items():
        selected = checked.attributes[id_].selected
        assert selected == ({} if selection == "none" and isinstance(selected, dict) else selection)
    assert all(word in text for word in reply.unused)


@pytest.mark.parametrize(
    "text", ["office PC 1440p", "no gaming, 1440p", "games, not 1440p", "games, a 1440p 165 Hz monitor"]
)
def test_a_resolution_that_is_not_for_games_asks_for_no_card(text):
    assert "video_card" not in read(text).among


def test_a_maker_holds_for_a_card_that_is_named_only_by_its_model():
    shop = pickwell.load(Path(__file__).parents[1] / "cases" / "products" / "small-shop.xlsx")
    cards = [card for card in shop.product.parts()["video_card"] if card.label == "Sapphire RX 7800 XT Pulse"]
    assert shop.recommend_selections("All AMD").among["video_card"] == ["none", cards[0].id]


def test_a_maker_holds_for_every_part_if_the_need_says_so_and_else_there_is_a_note():
    for text in ("All AMD gaming PC", "AMD only"):
        among = read(text).among
        assert all(id_.startswith(("ryzen", "threadripper")) for id_ in among["cpu"])
        assert all(id_ == "none" or "-rx-" in id_ for id_ in among["video_card"])
        assert "none" in among["video_card"]
    assert not any("-rx-" in id_ for id_ in read("no AMD").among["video_card"])
    assert all(
        "rtx" in id_ or "-gt-" in id_ for id_ in read("all AMD but an NVIDIA card").among["video_card"]
    )
    one = read("an AMD gaming PC")
    assert (list(one.among), one.notes) == (
        ["cpu"],
        ["Read “AMD” as the processor. Write “all AMD” to mean every part."],
    )
