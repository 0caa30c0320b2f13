import pytest

from trackbench.datasets import InputError
from trackbench.datasets.attributes import read_attribute_table, read_description
from trackbench.datasets.files import MemoryFile


def test_long_names_are_abbreviated_and_unknown_ones_kept():
    file = MemoryFile("", b"Scale Variation\r\nScale Change\r\nBackground clutters \r\nOut-of-View\r\n\r\n")
    assert read_description(file) == ("SV", "Scale Change", "BC", "OV")


@pytest.mark.parametrize(
    "text",
    [
        "a,OCC FM\nb,Low light\nc\n",
        "\ufeffsequence;attributes\r\na;Occlusion;Fast Motion\r\nb;Low light\r\nc;\r\n;\r\n",
        'Tags\nname,attributes\na,"OCC, FM"\nb,Low light\nc,\n',
        "name,frames,attributes\na,12,OCC FM\nb,1,Low light\nc,9,\n",
        "OCC,note,sequence,FM,Low light\n1,seen,a,1,0\n0,,b,0,1\n0,,c,0,0\n",
        "a,OCC\na,FM\nb,Low light\nc\n",
        "sequence\tOCC\tFM\tLow light\na\t1\t1\t0\nb\t\t\tx\nc\t0\t0\t0\n",
        "clip,OCC,FM,Low light\na,1.0,TRUE,0.0\nb,0,no,yes\nc,0,0,0\n",
    ],
)
def test_tables_of_names_and_of_flags_agree(text):
    table = read_attribute_table(MemoryFile("", text.encode()))
    assert table == {"a": ("OCC", "FM"), "b": ("Low light",), "c": ()}


@pytest.mark.parametrize(
    ("text", "message"), [(b"a,1,0\nb,0,1\n", "header"), (b"name,OCC,FM\na,1,0\nb,2,1\n", "line 3: '2'")]
)
def test_unclear_flags_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_attribute_table(MemoryFile("", text))
