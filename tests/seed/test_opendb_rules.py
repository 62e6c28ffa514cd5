"""OpenDB's rules on its real parts, each named by a pattern. The verdicts are model-labelled."""

import re

import pytest

from pickwell.catalog.index import OPEN, ProductIndex
from pickwell.configurator.configurator import Configurator

# The rule, its verdict, and the parts.
CASES = r"""
cpu_chipset | blocks | cpu=i5.11400; motherboard=B460
cpu_chipset | blocks | cpu=i5.11400; motherboard=H410
cpu_chipset | passes | cpu=i5.11400; motherboard=B560
cpu_chipset | passes | cpu=i5.10400; motherboard=B460
cpu_chipset | blocks | cpu=Ryzen 7 1700; motherboard=B550
cpu_chipset | blocks | cpu=Ryzen 5 1400; motherboard=A520
cpu_chipset | blocks | cpu=Ryzen 5 3400G; motherboard=B550
cpu_chipset | blocks | cpu=A12-9800; motherboard=X570
cpu_chipset | blocks | cpu=i7.5775C; motherboard=Z87
cpu_chipset | passes | cpu=Ryzen 7 1700; motherboard=B450
cpu_unofficial | warns | cpu=Ryzen 7 2700X; motherboard=B550
cpu_server_chipset | blocks | cpu=E3.1245 v6; motherboard=Z270
cpu_server_chipset | passes | cpu=E3.1245 v6; motherboard=C236
cpu_socket | passes | cpu=A10-6700T; motherboard=A88X
bios_update | warns | cpu=i7.7700K; motherboard=Z170
bios_update | passes | cpu=i7.7700K; motherboard=Z270
bios_update | passes | cpu=9800X3D; motherboard=B850
memory_laptop | blocks | memory=SO-?DIMM.*DDR5|DDR5.*SO-?DIMM; motherboard=B650
memory_laptop | blocks | memory=Vengeance LPX.*DDR4; motherboard=X299E ITX
memory_registered | blocks | memory=Registered DDR5; cpu=9950X3D
memory_registered | blocks | memory=Registered.*DDR4-2400; cpu=i7.5820K
memory_registered | passes | memory=Registered.*DDR4-2400; cpu=E5.1630 V3
memory_registered | passes | memory=Registered DDR5; cpu=7980X
memory_registered_needed | blocks | memory=Flare X5; cpu=7980X
memory_capacity | unchecked | memory=Registered DDR5.*4x32; motherboard=TRX50-SAGE
board_back_connect | blocks | motherboard=Z790-BTF; case=Fractal Design North
board_back_connect | blocks | motherboard=B650M PROJECT ZERO; case=Fractal Design North
board_back_connect | passes | motherboard=B650M PROJECT ZERO; case=PANO M100R PZ
board_back_connect | passes | motherboard=Maximus XII Extreme; case=EATX Full Tower
disk_bays | blocks | drive=IronWolf.*3\.5; case=Fractal Design Terra
disk_bays | passes | drive=IronWolf.*3\.5; case=Fractal Design North
disk_bays | passes | drive=990 PRO; case=Fractal Design Terra
sound_card_pci | blocks | sound_card=Xonar DG PCI 5; motherboard=B650
sound_card_pci | unchecked | sound_card=Xonar DG PCI 5; motherboard=Z77.* ATX
network_card_pci | blocks | network_card=DGE-530T; motherboard=Z790
board_slots | blocks | video_card=4060; sound_card=Xonar SE; network_card=none; drive=SN770; motherboard=B650I
board_slots | passes | video_card=4060; sound_card=none; network_card=UE300; drive=SN770; motherboard=B650I
power_plugs_8_pin | warns | video_card=NITRO.*7900 XTX; power_supply=A650BN
power_plugs_16_pin | warns | video_card=RTX 5080; power_supply=A650BN
power_load | passes | cpu=9950X3D$; video_card=RTX 5090 Founders; power_supply=RM1000x
power_headroom | warns | cpu=9950X3D$; video_card=RTX 5090 Founders; power_supply=RM1000x
power_load | blocks | cpu=9950X3D$; video_card=RTX 5090 Founders; power_supply=RM750x
boxed_cooler_height | blocks | cpu=Ryzen 7 7700( \(|$); cooler=none; case=Fractal Design Era 2
boxed_cooler_capacity | warns | cpu=i7.14700$; cooler=none
system_drive_ssd | warns | drive=IronWolf.*3\.5
os_processor | warns | cpu=i7.7700K; os=Windows 11
os_processor | passes | cpu=Ryzen 5 3600; os=Windows 11
games_graphics | blocks | computer_type=games; cpu=9800X3D; video_card=none
games_graphics | passes | computer_type=games; cpu=8700G; video_card=none
games_processor | passes | computer_type=games; cpu=Ryzen 5 5600$; video_card=RX 9070 (?!XT|GRE)
games_processor | warns | computer_type=games; cpu=Ryzen 5 2600; video_card=RTX 5080
graphics_video_memory | warns | graphics=3d; video_card=RTX 4070 .*12
minimum_ram | blocks | min_ram=64; memory=Flare X5.*32GB \(2x16
"""


@pytest.fixture(scope="module")
def opendb(opendb_product):
    return ProductIndex(opendb_product), Configurator(opendb_product)


def verdict(opendb, rule_id, selections):
    index, configurator = opendb
    rule = next(rule for rule in configurator.rulebook.rules if rule.rule.id == rule_id)
    choices = index.variables.place(index.closed(index.pins(selections))).choices
    if "memory" not in selections:
        choices[index.variables.of[index.attribute("memory")]] = OPEN
    outcome = rule.check(choices.tolist())
    if outcome == 0:
        assert configurator.is_valid(choices) == (rule.rule.severity == "warning")
        return "warns" if rule.rule.severity == "warning" else "blocks"
    assert configurator.is_valid(choices)
    return "passes" if outcome == 1 else "unchecked"


def named(product, attribute_id, pattern):
    (values,) = (attribute.values for attribute in product.attributes if attribute.id == attribute_id)
    if any(value.id == pattern for value in values):
        return pattern
    return next(value.id for value in values if re.search(pattern, value.label, re.IGNORECASE))


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_verdict_on_real_parts(opendb, opendb_product, case):
    rule, expected, parts = case.split(" | ")
    pairs = (part.split("=") for part in parts.split("; "))
    assert verdict(opendb, rule, {id_: named(opendb_product, id_, text) for id_, text in pairs}) == expected


def test_coolers_of_the_socket_before(opendb, opendb_product):
    coolers = {part.id: set(part.properties["sockets"] or ()) for part in opendb_product.parts()["cooler"]}
    assert all("LGA 1851" in sockets for sockets in coolers.values() if "LGA 1700" in sockets)
    older = next(id_ for id_, sockets in coolers.items() if "AM4" in sockets and "AM5" not in sockets)
    selections = {"cpu": named(opendb_product, "cpu", "9800X3D"), "cooler": older}
    assert verdict(opendb, "cooler_socket", selections) == "passes"
    assert verdict(opendb, "cooler_am5", selections) == "warns"
