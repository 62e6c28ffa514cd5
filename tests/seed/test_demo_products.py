from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.lowering import OTHERS
from pickwell.catalog.stock import with_edits
from pickwell.configurator.configurator import Configurator

# For each rule: selections that break it, and what its message must then say.
PC_EXAMPLES = """
memory_matched | memory=flare-x5-32gb-ddr5,crucial-pro-32gb-ddr5 | Different kits
monitor_outputs | monitor=aoc-24g4,aoc-24g4,aoc-24g4 cpu=ryzen-5-5600 video_card=msi-gt-1030-lp \
    extra_video_card=none | 3 monitors; has 2
fan_mounts | case_fan=arctic-p12-pwm-5-pack case=fractal-core-1100 cooler=none | need 5; has 2
large_fan_mounts | case_fan=arctic-p14-pwm,arctic-p14-pwm,arctic-p14-pwm case=asus-prime-ap201 | for 2; not 3
airflow | case=lian-li-a3 case_fan=none cooler=none | A3-mATX; without fans
cpu_socket | cpu=ryzen-5-7600 motherboard=msi-b550-tomahawk | AM5; AM4
cpu_chipset | cpu=ryzen-3-3200g motherboard=msi-b550-tomahawk | B450; B550
board_power | cpu=core-i9-14900k motherboard=msi-h610m-g-ddr4 | 253 W; 120 W
bios_update | cpu=ryzen-5-9600x motherboard=msi-b650-tomahawk-wifi | Ryzen 9000; Ryzen 7000
memory_type_board | memory=flare-x5-32gb-ddr5 motherboard=msi-h610m-g-ddr4 | DDR5; DDR4
memory_type_cpu | memory=vengeance-lpx-16gb-ddr4 cpu=ryzen-5-7600 | DDR4; DDR5
memory_slots | memory=vengeance-lpx-128gb-ddr4 motherboard=msi-a520m-a-pro | 4 modules; 2 slots
memory_capacity_board | memory=vengeance-lpx-128gb-ddr4 motherboard=msi-b450m-pro-vdh-max | 128 GB; 64 GB
memory_capacity_cpu | memory=vengeance-192gb-ddr5 cpu=ryzen-5-7600 | 192 GB; 128 GB
memory_capacity_os | memory=vengeance-192gb-ddr5 os=windows-11-home | 192 GB; 128 GB
memory_channels | memory=crucial-16gb-ddr5-single cpu=ryzen-5-7600 | 1 of; 2 memory channels
video_output | cpu=core-i5-12400f video_card=none | i5-12400F
card_length | video_card=asus-tuf-rtx-5090 case=cooler-master-nr200p | 348 mm; 330 mm
extra_card_length | extra_video_card=asus-tuf-rtx-5090 case=asus-prime-ap201 | 348 mm; 338 mm
extra_card_is_second | video_card=msi-rtx-5060 extra_video_card=sapphire-rx-9070 | 53; 31
extra_card_needs_main | video_card=none extra_video_card=msi-rtx-5060 | RTX 5060
extra_card_slot | extra_video_card=msi-gt-1030-lp motherboard=msi-a520m-a-pro | need 2; has 1
case_slots | video_card=asus-tuf-rtx-5090 extra_video_card=none sound_card=asus-xonar-se \
    network_card=none case=cooler-master-q300l | 5 slots; has 4
board_slots | video_card=msi-rtx-5060 extra_video_card=none sound_card=none network_card=tp-link-tx201 \
    motherboard=asus-strix-b850-i | need 2; has 1
board_format | motherboard=msi-b550-tomahawk case=fractal-terra | is ATX; Mini-ITX
cooler_present | cpu=ryzen-7-9800x3d cooler=none | 9800X3D
cooler_socket | cpu=core-i3-12100 cooler=noctua-nh-l9a-am5 | AM5; LGA1700
cooler_capacity | cpu=core-i9-14900k cooler=thermalright-assassin-x-120 | 253 W; 165 W
cooler_height | cooler=noctua-nh-d15-g2 case=cooler-master-q300l | 168 mm; 159 mm
boxed_cooler_height | cpu=ryzen-7-7700 cooler=none case=fractal-terra | 95 mm; 48 mm
radiator_size | cooler=nzxt-kraken-elite-360 case=cooler-master-q300l | 360 mm; 240 mm
power_supply_format | power_supply=corsair-rm750x case=fractal-terra | ATX; SFX
power_supply_bracket | power_supply=corsair-sf850 case=fractal-north | bracket
power_load | cpu=ryzen-9-9950x3d video_card=nvidia-rtx-5090-fe extra_video_card=none \
    power_supply=corsair-rm850x | 865 W; 850 W
power_headroom | cpu=ryzen-9-9950x3d video_card=nvidia-rtx-5090-fe extra_video_card=none \
    power_supply=corsair-rm1000x | 865 W; 1000 W
power_for_card | video_card=sapphire-rx-7900-xtx power_supply=corsair-cx750 | 800 W; 750 W
power_plugs_8_pin | video_card=sapphire-rx-7900-xtx extra_video_card=none power_supply=corsair-cx750 \
    | need 3; has 2
power_plugs_16_pin | video_card=gigabyte-rtx-5070 extra_video_card=none power_supply=corsair-cx750 \
    | need 1; has 0
m2_slots | drive=kingston-nv3-1tb second_drive=lexar-nm790-2tb motherboard=msi-a520m-a-pro | need 2; has 1
sata_ports | drive=crucial-bx500-1tb second_drive=wd-red-plus-4tb optical_drive=asus-drw-24d5mt \
    motherboard=asus-strix-b850-i | need 3; has 2
disk_bays | drive=kingston-nv3-1tb second_drive=wd-red-plus-4tb case=fractal-terra | need 1; has 0
optical_bay | optical_drive=asus-drw-24d5mt case=fractal-north | has 0
ssd_present | drive=wd-red-plus-4tb second_drive=none | no SSD
system_drive_ssd | drive=wd-red-plus-4tb | second drive
assembly | computer_type=games service=parts-only | Games; Parts only
ready_to_use | computer_type=standard os=none | Standard
type_memory | computer_type=business memory=ripjaws-v-8gb-ddr4 | 16 GB; 8 GB
type_storage | computer_type=games drive=kingston-nv3-500gb second_drive=none | 1000 GB; 500 GB
games_graphics | computer_type=games video_card=msi-gt-1030-lp cpu=ryzen-5-5600 | 4 GB; has 2 GB
games_video_card | computer_type=games video_card=msi-rtx-3050-6gb | under 20; scores 13.
games_processor | computer_type=games video_card=asus-tuf-rtx-5090 cpu=ryzen-5-5500 | 79; 46
games_drive | computer_type=games drive=seagate-barracuda-2tb | SSD
games_monitor | computer_type=games monitor=dell-s2722qc | 120 Hz; 60 Hz
business_os | computer_type=business os=windows-11-home | Windows 11 Home
business_warranty | computer_type=business service=assembled | 3 years; gives 2
music_speakers | music=play speakers=none | speakers
studio_speakers | music=create speakers=logitech-z906 | Z906
studio_inputs | music=create sound_card=asus-xonar-se | 1 XLR; has 0
studio_memory | music=create memory=ripjaws-v-8gb-ddr4 | 16 GB; 8 GB
studio_processor | music=create cpu=ryzen-3-3200g | 30; 12
performance_processor | performance=high cpu=ryzen-5-7600 | 55; 43
performance_memory | performance=high memory=fury-beast-16gb-ddr5 | 32 GB; 16 GB
performance_drive | performance=good drive=crucial-bx500-1tb | 3000 MB/s; 540 MB/s
graphics_video_memory | graphics=3d video_card=msi-rtx-5060 | 16 GB; 8 GB
graphics_processor | graphics=video cpu=ryzen-5-5600 | 45; 33
graphics_memory | graphics=video memory=fury-beast-16gb-ddr5 | 32 GB; 16 GB
graphics_monitor | graphics=photo monitor=aoc-24g4 | 1200; 1080
quiet_cooler | noise=quiet cpu=ryzen-5-7600 cooler=none | tower cooler
quiet_cooling_reserve | noise=quiet cpu=ryzen-7-7800x3d cooler=be-quiet-pure-rock-2 | 162 W; 165 W
quiet_video_card | noise=quiet video_card=asus-tuf-rtx-5090 extra_video_card=none | 575 W
quiet_drives | noise=quiet second_drive=wd-red-plus-4tb | hum
small_case | size=small case=fractal-north | North
tiny_case | size=tiny case=lian-li-a3 | A3
minimum_ram | min_ram=64 memory=flare-x5-32gb-ddr5 | 64 GB; 32 GB
minimum_storage | min_storage=4000 drive=kingston-nv3-1tb second_drive=lexar-nm790-2tb | 4000 GB; 3000 GB
delivery_time | delivery=7 video_card=nvidia-rtx-5090-fe | 7 days; 21
quality_motherboard | min_quality=solid motherboard=msi-a520m-a-pro | grade 2; grade 1
quality_power_supply | min_quality=solid power_supply=corsair-cx750 | grade 2; grade 1
quality_case | min_quality=premium case=fractal-pop-air | grade 3; grade 2
quality_memory | min_quality=solid memory=ripjaws-v-8gb-ddr4 | grade 2; grade 1
quality_drive | min_quality=solid drive=kingston-nv3-1tb | grade 2; grade 1
quality_second_drive | min_quality=solid second_drive=seagate-barracuda-2tb | grade 2; grade 1
quality_cooler | min_quality=premium cooler=arctic-freezer-36 | grade 3; grade 2
quality_video_card | min_quality=solid video_card=msi-gt-1030-lp | grade 2; grade 1
quality_extra_video_card | min_quality=solid extra_video_card=msi-gt-1030-lp | grade 2; grade 1
"""
BIKE_EXAMPLES = """
frame_size | height=190 frame=race-carbon | XL; S, M, L
wheel_size | wheels=gravel-650b frame=race-carbon | 650B; 700C
axle | wheels=allroad frame=trekking-aluminium | thru-axle; quick release
tyre_size | tyres=gravel-40 wheels=gravel-650b | 700C; 650B
tyre_clearance | tyres=touring-47 mudguards=full-60 frame=gravel-aluminium | 55 mm; 50 mm
rim_width | tyres=training-25 wheels=allroad | 25 mm; 28 mm
brake_mount | brakes=rim frame=race-carbon | rim; disc
brake_surface | brakes=cable-disc wheels=road-rim | disc; rim
brake_levers | brakes=hydraulic-drop handlebar=swept | drop; flat
shifters | gears=town-1x8 handlebar=drop | flat; drop
mudguard_width | tyres=gravel-40 mudguards=full-45 | 40 mm; 37 mm
mudguard_mounts | mudguards=full-45 frame=race-carbon | Carbon race frame
rack_mounts | rack=light frame=race-carbon | Carbon race frame
dynamo | lights=dynamo wheels=town-rim | Town wheels
riding_frame | riding=gravel frame=town-steel | commute; Gravel tracks
riding_tyres | riding=gravel tyres=town-35 | 38 mm; 35 mm
riding_gears | riding=touring gears=town-1x8 | 450%; 309%
riding_handlebar | riding=road handlebar=flat | drop; flat
road_wheels | riding=road wheels=town-rim | 2000 g; 2400 g
touring_rack | riding=touring rack=light | 25 kg; 18 kg
commuting_lights | riding=commute lights=none | lights
commuting_mudguards | riding=commute rack=light mudguards=none | mudguards
weight_limit | max_weight=11 frame=town-steel wheels=town-rim tyres=town-35 gears=town-1x8 brakes=rim \
    handlebar=flat mudguards=none rack=none lights=battery-town | 11 kg; 11.82 kg
"""


def selections_in(text):
    """Units of a quantity have commas between them."""
    pairs = (pair.split("=") for pair in text.split())
    return {id_: Counter(value.split(",")) if "," in value else value for id_, value in pairs}


EXAMPLES = {
    (name, rule): (selections_in(selections), figures.split("; "))
    for name, text in (("pc", PC_EXAMPLES), ("bike", BIKE_EXAMPLES))
    for line in text.strip().splitlines()
    for rule, selections, figures in [line.split(" | ")]
}


@cache
def demo(name):
    product = read_product(resource_folder("seed") / name)
    return product, ProductIndex(product), Configurator(product)


def cheapest_pc(**selections):
    _, index, configurator = demo("pc")
    build = configurator.cheapest(index.encode(selections))
    variables = zip(configurator.product.attributes, build, strict=True)
    parts = {variable.id: variable.values[value] for variable, value in variables}
    return parts, configurator.describe(build)


def test_the_pc_has_the_attributes_of_the_paper_and_over_200_parts():
    product, _, _ = demo("pc")
    groups = [attribute.group for attribute in product.attributes]
    assert (groups.count("Requirements"), len(groups)) == (10, 10 + 15 + 5)
    assert sum(map(len, product.parts().values())) >= 200


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_every_value_is_in_a_build_that_breaks_no_rule(name):
    product, index, configurator = demo(name)
    blocking = [rule for rule in configurator.rulebook.rules if rule.rule.severity == "error"]
    for attribute in product.attributes:
        for value in attribute.values:
            view, choices = configurator.given(index.pins({attribute.id: value.id}))
            build = view.cheapest(choices)
            assert build is not None, value.id
            assert index.decode(build)[attribute.id] == ({value.id: 1} if attribute.quantity else value.id)
            assert all(rule.check(build.tolist()) == 1 for rule in blocking), value.id


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_no_part_lacks_a_price_a_lead_time_or_a_spec(name):
    for parts in demo(name)[0].parts().values():
        for part in parts:
            assert None not in (part.price, part.lead_days, *part.properties.values()), part.id


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_every_rule_has_an_example(name):
    # All the demo's coolers list AM5, so that rule is tried on a shop's own list, below.
    rules = {rule.id for rule in demo(name)[0].rules} - {"cooler_am5"}
    assert rules == {rule for owner, rule in EXAMPLES if owner == name}


@pytest.mark.parametrize(("name", "rule_id"), EXAMPLES)
def test_the_rule_catches_its_example_and_gives_the_figures(name, rule_id):
    _, index, configurator = demo(name)
    selections, figures = EXAMPLES[name, rule_id]
    rule = next(rule for rule in configurator.rulebook.rules if rule.rule.id == rule_id)
    # Of a quantity that the example names, there is nothing more.
    pins, variables = index.pins(selections), index.variables
    view, choices = configurator.given(pins | {variables.key(at, OTHERS): 0 for at in index.named(pins)})
    assert (view.cheapest(choices) is None) == (rule.rule.severity == "error")
    # The other attributes take the values of the cheapest build.
    whole = index.decode(configurator.cheapest(index.encode({}))) | selections
    build = variables.place(index.closed(index.pins(whole))).choices.tolist()
    assert rule.check(build) == 0
    assert [figure for figure in figures if figure not in rule.explain(build)] == []


def test_the_first_pc_on_show_is_ready_to_use_and_has_no_warning():
    parts, description = cheapest_pc()
    assert (parts["computer_type"].id, parts["service"].id) == ("standard", "assembled")
    assert description.notes == []


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_every_need_can_be_met_without_a_warning(name):
    product, index, _ = demo(name)
    strict = Configurator(replace(product, rules=tuple(replace(r, severity="error") for r in product.rules)))
    for attribute in product.attributes:
        for value in attribute.values if attribute.about_shopper else ():
            assert strict.is_valid(index.encode({attribute.id: value.id})), (attribute.id, value.id)


@pytest.mark.parametrize(
    ("selections", "warning"),
    [
        ("cpu=ryzen-9-9950x3d video_card=nvidia-rtx-5090-fe power_supply=corsair-rm1000x", "power_headroom"),
        ("computer_type=games cpu=ryzen-5-5600 video_card=sapphire-rx-9070", "games_processor"),
        ("graphics=3d video_card=gigabyte-rtx-5070", "graphics_video_memory"),
        ("computer_type=games cpu=ryzen-7-8700g video_card=none", "games_video_card"),
        ("computer_type=games drive=kingston-nv3-500gb second_drive=none", "type_storage"),
        ("video_card=gigabyte-rtx-5070 power_supply=corsair-cx750", "power_plugs_16_pin"),
        ("cpu=core-i7-14700k motherboard=msi-b760-gaming-plus-wifi", "board_power"),
        ("cpu=ryzen-9-9950x cooler=arctic-freezer-36", "cooler_capacity"),
        ("computer_type=business os=linux-mint-22", "business_os"),
        ("music=create speakers=edifier-r1280db", "studio_speakers"),
    ],
)
def test_a_pc_that_works_is_allowed_with_its_advice(selections, warning):
    _, description = cheapest_pc(**selections_in(selections))
    assert (warning, "warning") in [(note.rule, note.severity) for note in description.notes]


def test_no_boxed_cooler_of_amd_goes_into_the_terra():
    assert cheapest_pc(cpu="ryzen-7-7700", case="fractal-terra")[0]["cooler"].id == "thermalright-axp90-x47"
    assert cheapest_pc(cpu="ryzen-7-7700", case="cooler-master-nr200p")[0]["cooler"].id == "none"
    assert cheapest_pc(cpu="core-ultra-5-225", case="fractal-terra")[0]["cooler"].id == "none"


@pytest.mark.parametrize(
    ("cpu", "warnings"), [("core-ultra-5-245k", set()), ("ryzen-5-9600x", {"cooler_am5"})]
)
def test_a_cooler_listed_for_the_socket_before_fits(cpu, warnings):
    product, index, _ = demo("pc")
    cooler = next(part for part in product.parts()["cooler"] if part.id == "arctic-freezer-36")
    older = {("cooler", cooler.id): {"properties": {**cooler.properties, "sockets": ("AM4", "LGA1700")}}}
    configurator = Configurator(with_edits(product, older))
    build = configurator.cheapest(index.encode({"cpu": cpu, "cooler": cooler.id}))
    assert {note.rule for note in configurator.describe(build).notes} - {"bios_update"} == warnings
