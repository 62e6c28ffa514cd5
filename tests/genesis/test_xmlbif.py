import re
from dataclasses import replace

import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.readwrite import XMLBIFReader, XMLBIFWriter

from pickwell.base.errors import FileError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.genesis.editing import rows_by_condition
from pickwell.genesis.prior_file import read_network, read_prior
from pickwell.genesis.xmlbif import read_xmlbif, write_xmlbif
from tests.genesis.desks import desk


@pytest.fixture
def imported(tmp_path):
    def read(content, product):
        (tmp_path / "net.xml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_xmlbif(tmp_path / "net.xml", product)

    return read


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_a_round_trip_changes_nothing_and_carries_the_ties_to_a_product_without_a_net(name, imported):
    product = read_product(resource_folder("seed") / name)
    content = write_xmlbif(product)
    assert imported(content, product) == product
    copy = imported(content, replace(product, documents={}))
    ours, theirs = (rows_by_condition(read_network(each)) for each in (product, copy))
    assert ours.keys() == theirs.keys()
    for id_, rows in ours.items():
        np.testing.assert_allclose([theirs[id_][key] for key in rows], list(rows.values()))
    for before, after in zip(read_prior(product).ties, read_prior(copy).ties, strict=True):
        assert before.states.tolist() == after.states.tolist()


def test_an_edit_made_in_pgmpy_comes_back_with_the_parts_still_tied(imported):
    model = XMLBIFReader(string=write_xmlbif(desk()).decode()).get_model()
    assert model.get_cpds("top").get_value(top="high", taste="fancy", use="home") == pytest.approx(4 / 6)
    for node in model:
        model.nodes[node].clear()
    top = model.get_cpds("top")
    swapped = top.values.transpose(0, 2, 1).reshape(3, 4)
    model.add_cpds(TabularCPD("top", 3, swapped, ["use", "taste"], [2, 2], top.state_names))
    model.add_edge("room", "taste")
    names = {"room": ["small", "large"], "taste": ["plain", "fancy"]}
    model.add_cpds(
        TabularCPD("room", 2, [[0.3], [0.7]], state_names={"room": names["room"]}),
        TabularCPD("taste", 2, [[0.9, 0.4], [0.1, 0.6]], ["room"], [2], names),
    )
    edited = imported(str(XMLBIFWriter(model)), desk())
    nodes = {node.id: node for node in read_network(edited)}
    np.testing.assert_allclose(nodes["taste"].rows, [[0.9, 0.1], [0.4, 0.6]])
    np.testing.assert_allclose(nodes["top"].rows, read_network(desk())[2].rows)
    assert read_prior(edited).ties[1].states.tolist() == [0, 0, 1]
    assert "# The comment stays." in edited.documents["prior.toml"]


def test_another_programs_spelling_order_and_rounding_are_no_edit(imported):
    text = write_xmlbif(desk()).decode().replace("utf-8", "UTF-16")
    text = re.sub(r"0\.\d+", lambda number: f"{float(number[0]):.5f}", text)
    text = text.replace("<BIF", "<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*>]><BIF")
    text = re.sub("<PROPERTY>.*", "<PROPERTY>position = (10, 20)</PROPERTY>", text)
    text = re.sub(r"(?s)(<NAME>legs.*?)low(.*?)high", r"\1high\2low", text, count=1)
    text = re.sub(r"(?s)(<FOR>legs.*?<TABLE>)[^<]*", r"\1 .2 .8\n.66667 .33333\n.2 .8", text)
    assert imported(text.encode("utf-16"), desk()) == desk()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(?s).+", "network unknown {}", "not an XMLBIF file"),
        ("</NETWORK>", "", "not well-formed"),
        ("<BIF", '<!DOCTYPE BIF [<!ENTITY a "b">]><BIF', "entities"),
        ("NETWORK", "NET", "NETWORK"),
        ("0.75 0.25 <", "0.75 much <", "one number for each OUTCOME"),
        ("0.75 0.25 <", "0.75 0.25 0.5 0.5<", "'taste' has 4 numbers, not 2"),
        ("0.75 0.25 <", "-1 2<", "taste.*from 0 up"),
        ("0.75 0.25 <", "nan 2<", "taste.*from 0 up"),
        ("<TABLE>0.75 0.25 </TABLE>", "", "'taste' has no DEFINITION"),
        ("<GIVEN>taste", "<GIVEN>tast", "Did you mean 'taste'"),
        ("<GIVEN>top", "<GIVEN>lamp", "'legs' is given 'lamp'"),
        ("<FOR>use</FOR>\\s*<GIVEN>taste", "<FOR>use</FOR><GIVEN>legs", "circle"),
        ("<FOR>legs", "<FOR>feet", "'feet' has a DEFINITION but no VARIABLE"),
        ("<OUTCOME>work", "<OUTCOME>office", "'work' is missing"),
        ("<OUTCOME>fancy", "<OUTCOME>plain", "each once"),
        ("pickwell = ", "pickwell = x", "damaged"),
        (">(use|top|legs)<", r">other_\1<", "no variable has the id of an attribute"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(imported, old, new, cause):
    with pytest.raises(FileError, match=rf"^net\.xml.*{cause}"):
        imported(re.sub(old, new, write_xmlbif(desk()).decode()), desk())
