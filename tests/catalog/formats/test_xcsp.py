import pytest

from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.model import Table

MODEL = """<?xml version="1.0"?>
<instance>
<presentation name="Car" format="XCSP 2.1"/>
<domains><domain name="D" nbValues="4">1..3 -1</domain><domain name="E">0 1</domain></domains>
<variables><variable name="a" domain="D"/><variable name="b" domain="E"/></variables>
<relations>
<relation name="R" arity="2" nbTuples="3" semantics="supports">1 0|-1 +1|3 7</relation>
<relation name="S" arity="1" nbTuples="1" semantics="conflicts">2</relation>
</relations>
<constraints>
<constraint name="c" arity="2" scope="a b" reference="R"/>
<constraint name="d" arity="1" scope="a" reference="S"/>
</constraints>
</instance>
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "model.xml").write_text(text, encoding)
    return read_product(tmp_path / "model.xml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ranges_supports_and_conflicts(tmp_path, encoding):
    product = read(tmp_path, MODEL, encoding)
    assert product.label == "Car"
    assert [(v.id, v.price) for v in product.attributes[0].values] == [
        (id_, None) for id_ in ("1", "2", "3", "-1")
    ]
    assert product.tables == (
        Table("c", ("a", "b"), ((0, 0), (3, 1))),
        Table("d", ("a",), ((1,),), allowed=False),
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('reference="S"', 'reference="global:allDifferent"', 12, "global constraint 'global:allDifferent'"),
        ('<relation name="S"', '<predicate name="S"/><relation name="T"', 12, "the predicate 'S'"),
        ('semantics="conflicts"', 'semantics="soft"', 8, "semantics 'soft'"),
        ('format="XCSP 2.1"', 'type="WCSP"', 3, "type 'WCSP'"),
        ("<instance>", '<instance format="XCSP3">', 2, "XCSP3"),
        ('scope="a b"', 'scope="a bb"', 11, "Did you mean 'b'?"),
        ('scope="a b"', 'scope="a"', 11, "says arity='2', but has 1"),
        ("1 0|", "1|", 7, "the tuple '1', but a scope of 2"),
        ("1 0|", "1 x|", 7, "not integers"),
        ("1..3", "1..999999999999", 4, "more than 100,000 values"),
        ("1..3", "<i>1</i>", 4, "abridged notation"),
        ('name="b"', 'name="a"', 5, "also defined on line 5"),
        ("</relations>", "", 14, "not well-formed"),
        ("<instance>", '<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><instance>&y;', 2, "entities"),
        ("<instance>", "<instance>" + "<a>" * 100, 2, "nested more than"),
    ],
    ids=range(15),
)
def test_faults_and_unsupported_features_are_refused_by_name(tmp_path, old, new, line, cause):
    with pytest.raises(FileError) as caught:
        read(tmp_path, MODEL.replace(old, new))
    assert caught.value.line == line
    assert cause in caught.value.cause


def test_a_wrong_count_of_tuples_is_pointed_out(tmp_path):
    read(tmp_path, MODEL.replace("1 0|", ""))
    notes = read_import(tmp_path / "model.xml").notes
    assert notes == ("model.xml, line 7: the relation 'R' says nbTuples='3', but has 2.",)


@pytest.mark.parametrize(("name", "counts"), [("medium", (148, 174, 9_532)), ("big", (268, 332, 225_989))])
def test_renault_has_its_published_size(shared_data, name, counts):
    product = read_product(shared_data / "renault" / name / "model.xml")
    assert (len(product.attributes), len(product.tables), sum(len(t.rows) for t in product.tables)) == counts
