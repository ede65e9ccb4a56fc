import random

import pytest

import toygpt_nb as tg
from toygpt_nb.mixing.sizes import format_sizes, parse_sizes

EXPECTED = {"English": 3_067_000, "中文": 54_000, "Yoruba": 2100}


@pytest.mark.parametrize(
    "text",
    [
        'English,"3,067,000"\n中文,54k\nYoruba,2.1e3',
        "English, 3,067,000\n中文, 54 K\nYoruba, 2100.0\n",
        "\ufeffNAME;SIZE\r\nEnglish;3,067,000\r\n\r\n;\r\n中文;5.4万\r\nYoruba;2,100\r\n",
        "Sprache;Size\nEnglish;3.067.000\n中文;54.000\nYoruba;2,1k",
        "My corpus, as of May\n\nlanguage\ttokens\nEnglish\t3 067 000\n中文\t54000\nYoruba\t2.1k",
        "Corpus sizes, 2026\nname,size\nEnglish,3067000\n中文,54000\nYoruba,2100",
        ",,\n,Quarterly,\n,name,size\n,English,3067000\n,中文,54000\n,Yoruba,2100,,",
        "size,name\n3067000,English\n54k,中文\n2100,Yoruba",
        "语言，大小\nEnglish，３０６７０００\n中文，54000\nYoruba，2100",
    ],
)
def test_as_people_save_it(tmp_path, text):
    (tmp_path / "sizes.csv").write_bytes(text.encode())
    assert tg.read_sizes(tmp_path / "sizes.csv") == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\n\nb,lots", "Line 3 .*'lots' isn't a size"),
        ("English,lots\nb,1", "Line 1 .*'lots' isn't a size"),
        ("English,n/a\nb,1", "Line 1"),
        ("English,54k tokens\nb,1", "Line 1"),
        ("source code,lots\nb,1", "Line 1"),
        ("English\nb,1", "Line 1 .*needs a name and a size"),
        ("English 3000\nb,1", "Line 1 .*needs a name and a size"),
        ("name,size\nsource code,\nb,1", "Line 2 .*needs a name and a size"),
        ("a,1\nb,2\nA,3", "Line 3 .*already on line 1"),
        ("a,1\n,2", "Line 2 .*needs a name"),
        ("a,1\nb,-2", "Line 2 .*must be 0, or"),
        ("a,1\nb,nan", "Line 2"),
        ("a,1\nb,1e999", "Line 2"),
        ("a,100,200\nb,1", "Line 1 .*two cells"),
        ("a;1.234\nb;7", "Line 1 .*could be 1.234 or 1234"),
        ("a;1,5\nb;2.5", "Line 2 .*decimal mark"),
        ("a,1\nb,2\nTotal,3", "Line 3 .*total"),
        ("a,1\n" + "b" * 2000 + ",2", "Line 2"),
        ("name,size", "no sizes"),
        ("".join(f"s{n},1\n" for n in range(10_001)), "10,000"),
        ("a,1\n" * 300_000, "1,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse_sizes(text)


def test_a_title_with_no_header_is_skipped_aloud(tmp_path):
    path = tmp_path / "sizes.csv"
    path.write_text("Sizes for 2026\nEnglish;3.067M\n中文;54k\nYoruba;2.1e3", encoding="utf-8")
    with pytest.warns(UserWarning, match="Sizes for 2026"):
        assert tg.read_sizes(path) == EXPECTED


def test_any_table_survives_a_round_trip():
    rng = random.Random(0)
    for _ in range(300):
        names = {
            "x" + "".join(rng.choices('ab ,;"<$中🙂', k=5)) + "y" for _ in range(rng.randint(1, 6))
        }
        sizes = {name: float(f"{10 ** rng.uniform(-3, 12):.5g}") for name in sorted(names)}
        assert parse_sizes(format_sizes(sizes))[0] == sizes


def test_junk_is_refused_or_read_but_never_crashes():
    rng, outcomes = random.Random(1), set()
    for _ in range(3000):
        try:
            sizes, _ = parse_sizes("".join(rng.choices('ab12,,;\t\n".ke- ', k=rng.randint(0, 12))))
        except ValueError as error:
            assert str(error).startswith(("Line", "There are no sizes"))
            outcomes.add("refused")
        else:
            assert sizes and min(sizes.values()) >= 0
            outcomes.add("read")
    assert outcomes == {"refused", "read"}
