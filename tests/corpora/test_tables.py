import io

import openpyxl
import pandas
import pytest

from hf_relex.corpora.loading import load_splits
from hf_relex.models.errors import InputError

TEXT = "Quill, of Oslo, opened in 1990."
CLEAN = f'text,subject,predicate,object\n"{TEXT}",Quill,in,Oslo\n"{TEXT}",Quill,since,1990\nIt rained.,,,\n'
RECORDS = [
    {
        "text": TEXT,
        "triples": [
            {"subject": "Quill", "predicate": "in", "object": "Oslo"},
            {"subject": "Quill", "predicate": "since", "object": "1990"},
        ],
    },
    {"text": "It rained.", "triples": []},
]
HEADER = ["text", "subject", "predicate", "object"]
ROWS = [[TEXT, "Quill", "in", "Oslo"], [TEXT, "Quill", "since", 1990], ["It rained."]]


def joined(delimiter):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in [HEADER, *ROWS])


def workbook(sheets, merged=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        joined(";"),
        "sep=;\n" + joined(";"),
        joined("\t"),
        "Firms, first draft\n\n" + CLEAN,
        CLEAN.replace("text,subject,predicate,object", " Text ,SUBJECT,Predicate,Object"),
        CLEAN.replace("text,subject,predicate,object", "句子,头实体,关系,尾实体"),
        CLEAN.replace(f'"{TEXT}",Quill,since', ",,since"),
        CLEAN.replace(f'"{TEXT}",Quill,since', f'"{TEXT} ", Quill,since'),
        CLEAN + CLEAN,
        f"```csv\n{CLEAN}```\n",
    ],
    ids=lambda content: repr(content[:14]),
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    records = read(content, "data.csv")
    assert records == RECORDS


@pytest.mark.parametrize(
    "footer", ["Total", "TOTAL:,,,2", ",Grand total,2,2", "Total: 3 rows,,,", "(3 rows)", "合计,3,,"]
)
def test_a_footer_is_no_negative_example_and_is_reported(read, caplog, footer):
    assert read(f"{CLEAN}{footer}\n", "data.csv") == RECORDS
    assert "totals and footers, left out: 1 (data.csv, line 5)" in caplog.text


def test_a_text_that_starts_like_a_footer_stays(read):
    records = read(f"{CLEAN}Total 2,Total,rank,2\nTotal sold oil.,,,\n", "data.csv")
    assert [record["text"] for record in records[2:]] == ["Total 2", "Total sold oil."]


def test_cells_that_look_like_nothing_or_numbers_stay_text(read, facts):
    [record] = read("text,subject,predicate,object\nNA,null,None,007\n", "data.csv")
    assert (record["text"], facts(record)) == ("NA", [("null", "None", "007")])


def test_a_tsv_cell_may_start_with_a_quote(read):
    assert read(joined("\t") + '"Stop" she said.\t\t\t\n', "data.tsv")[-1]["text"] == '"Stop" she said.'


def test_unknown_headers_are_listed_and_can_be_mapped(read):
    content = CLEAN.replace("text,subject,predicate,object", 'Story,Who,"Link, kind",Whom')
    with pytest.raises(InputError, match=r"line 1: .*found: Story, Who, Link, kind, Whom.*--columns"):
        read(content, "data.csv")
    with pytest.raises(InputError, match=r"no column for object \(unknown columns: whom\)"):
        read(content, "data.csv", columns="text=Story,subject=Who,predicate=Link, kind")
    assert read(content, "data.csv", columns="text=Story,subject=who,predicate=Link, kind,object=Whom") == RECORDS


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Quill, of Oslo,Quill,in,Oslo", "5 cells under a header of 4"),
        ('"Quill,Quill,in,Oslo\nmore,,,', "quotes do not pair up"),
        ("Quill is in Oslo,Quill,,Oslo", "no predicate"),
    ],
)
def test_a_broken_row_stops_with_its_line(read, row, cause):
    with pytest.raises(InputError, match=f"^data.csv, line 7: .*{cause}"):
        read(f'{CLEAN}"two\nlines",,,\n{row}\n', "data.csv")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"columns": "txt=Story"}, "FIELD=HEADER"),
        ({"columns": "subject=Who"}, "Who, which is not there"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"input_format": "xml"}, "choose among"),
    ],
)
def test_a_wrong_option_is_named(read, option, cause):
    with pytest.raises(InputError, match=cause):
        read(CLEAN, "data.csv", **option)


def test_excel_with_a_title_merged_cells_and_numbers_reads_like_csv(read, save):
    sheets = {"Firms": [["Firms, first draft"], [], HEADER, *ROWS]}
    content = workbook(sheets, merged=["A1:D1", "A4:A5", "B4:B5"])
    assert read(content, "data.xlsx") == RECORDS
    assert load_splits(save(content, "data.xlsx"))["train"][1]["source"] == "data.xlsx, sheet Firms, row 6"


def test_the_sheet_with_the_table_is_found_and_two_need_a_choice(read, caplog):
    assert read(workbook({"Notes": [["Ask Ivo"]], "Firms": [HEADER, *ROWS]}), "data.xlsx") == RECORDS
    assert "sheet Notes" in caplog.text
    content = workbook({"Old": [HEADER, ROWS[0]], "New": [HEADER, *ROWS]})
    with pytest.raises(InputError, match=r"\(Old, New\).*--sheet"):
        read(content, "data.xlsx")
    with pytest.raises(InputError, match='no sheet "Newer"'):
        read(content, "data.xlsx", sheet="Newer")
    assert read(content, "data.xlsx", sheet="New") == RECORDS


def test_parquet_holds_rows_or_records(read):
    assert read(pandas.read_csv(io.StringIO(CLEAN), dtype=str).to_parquet(), "data.parquet") == RECORDS
    assert read(pandas.DataFrame(RECORDS).to_parquet(), "data.parquet") == RECORDS


@pytest.mark.parametrize("name", ["data.xlsx", "data.parquet", "data.zip"])
def test_a_damaged_binary_file_is_refused(read, name):
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        read(CLEAN, name)
