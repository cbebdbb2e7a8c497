"""Templates, Help, Save a copy to share, and repairing links, from the built add-in."""

import pytest
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.formula._calc import registry

from tests.excel.harness.customers import CUSTOMERS, FIT, INTERCEPT, SLOPE, coefficients, put_customers
from tests.excel.harness.desktop import Thing, own
from xllogit.cells.grid import CellError
from xllogit.excel import packing
from xllogit.functions import FUNCTIONS
from xllogit.templates import TEMPLATES

THEIRS = r"C:\Users\Bo\AppData\Roaming\Microsoft\Excel\XLSTART\XLLOGIT.xlam"
NAME_ERROR = CellError(2029).com_code


def everything(desktop):
    return {str(cell) for name in desktop.sheet_names for row in desktop.rows(name) for cell in row}


def test_help_lists_every_button_and_function(desktop):
    assert desktop.press("Help") == []
    assert {"Run regression", *(one.usage for one in FUNCTIONS.values())} <= everything(desktop)


def test_an_addin_that_packs_cells_another_way_is_sent_no_orders(desktop, monkeypatch):
    monkeypatch.setattr(packing, "MARK", "next:")
    [message] = desktop.press("Help")
    assert "out of date" in message


def test_a_template_opens_unsaved_with_its_formulas_entered_again(desktop):
    assert desktop.press(TEMPLATES["coupon"].title) == []
    assert desktop.setting("ActiveWorkbook").name == "coupon1"
    assert desktop.entered
    assert all("LOGIT_" in formula for formula in desktop.entered)


def test_a_shared_copy_has_values_and_formats_but_no_customers(desktop):
    put_customers(desktop).fill({"H3": FIT, "F1": "=LOGIT_PROB(H3#, C1:C41)", "A43": CUSTOMERS[1:3]})
    desktop.range("J:J").vba_set("NumberFormat", "0.00")
    hidden = desktop.sheet.book.vba_get("Worksheets").vba_get("Add")
    hidden.vba_get("Range", ["A1"]).vba_set("Value2", "Secret")
    hidden.vba_set("Visible", 0)
    desktop.select("A1")
    assert desktop.press("Save a copy to share") == []
    assert desktop.save_dialogs == ["Copy1"]
    assert coefficients(desktop.rows(1, "H3:S9")) == pytest.approx([INTERCEPT, SLOPE])
    copy = desktop.setting("ActiveSheet")
    assert copy.vba_get("Range", ["J5"]).vba_get("Text") == "2.20"
    assert copy.vba_get("Range", ["H3"]).vba_get("HasFormula") is False
    assert not any(cell for row in desktop.rows(1, "A1:G50") for cell in row)
    assert desktop.sheet_names == ["Sheet1"]

    desktop.select("A1")
    desktop.press("Save a copy to share", lambda form: form.ok(keep=form.box("keep").items))
    assert desktop.rows(1, "A1:D41") == CUSTOMERS
    assert desktop.rows(1, "F2") == [[pytest.approx(0.25)]]


def test_a_shared_report_loses_only_its_scores(desktop):
    put_customers(desktop).press("Run regression", y="Status", event="Left", cost="1", value="3")

    def user(form):
        left_out = [item for item in form.box("keep").items if item not in form["keep"]]
        assert [item.partition("!")[0] for item in left_out] == ["Scores"]
        form.ok()

    assert desktop.press("Save a copy to share", user) == []
    assert "Scores" not in desktop.sheet_names
    assert "C000" not in everything(desktop)


def test_a_short_list_of_customers_is_found_among_other_tables(desktop):
    gains = [["Decile", "Lift"], *([float(i), 2.0] for i in range(1, 11))]
    desktop.fill({"A1": [["Gains"], *gains, ["Whom to call"], ["Rank", "Who"], [1.0, "Ann"], [2.0, "Bo"]]})
    desktop.press("Save a copy to share")
    assert desktop.rows(1) == [["Gains", None], *gains, ["Whom to call", None]]


@pytest.mark.parametrize("header", ["First name", "Surname", "Customer_Name", "E-mail address", "Client"])
def test_a_few_people_are_known_by_their_header(desktop, header):
    kept = [["Model name", "Profit per customer"], ["Full", 2.0]]
    desktop.fill({"A1": kept, "D1": [[header, "Spend"], ["Ann", 1.0], ["Bo", 2.0]]})
    desktop.press("Save a copy to share")
    assert desktop.rows(1) == kept


@pytest.mark.parametrize("corner", ["M1", "M2"])
def test_customers_that_touch_a_model_are_not_shared_with_it(desktop, corner):
    header = ["Term", "Level", *"abcdefghij"]
    desktop.fill({"A1": [header, [1.0] * 12], corner: CUSTOMERS, "A60": "Title"})
    desktop.press("Save a copy to share")
    assert everything(desktop) - {"None"} == {"Title"}


def test_customers_on_a_sheet_named_like_the_reports_workings_are_not_shared(desktop):
    put_customers(desktop).fill({"H1": "Title"})
    desktop.sheet.vba_set("Name", "Chart data")
    desktop.press("Save a copy to share")
    assert everything(desktop) - {"None"} == {"Title"}


def test_a_shared_copy_keeps_a_tables_totals_and_the_date_system(desktop):
    desktop.fill({"A1": [["Region", "Sales"], ["North", 1.0], ["South", 2.0]]})
    table = desktop.sheet.vba_get("ListObjects").vba_get("Add", [1, desktop.range("A1:B3"), True, 1])
    table.vba_set("ShowTotals", True)
    desktop.sheet.book.vba_set("Date1904", True)
    desktop.press("Save a copy to share")
    assert desktop.rows(1, "A4:B4") == [["Total", 3.0]]
    assert desktop.setting("ActiveWorkbook").vba_get("Date1904")


def test_charts_are_shared_as_pictures_or_their_loss_is_told(desktop):
    def busy(*_):
        raise VBARuntimeError(1004, "CopyPicture method failed")

    desktop.fill({"A1": "Title"})
    charts = own(desktop.sheet, "charts", [])
    charts += [Thing(CopyPicture=busy), Thing(CopyPicture=desktop.copy_picture, Left=30.0, Top=45.0)]
    assert desktop.press("Save a copy to share") == [
        "A chart on Sheet1 could not be copied, and is left out."
    ]
    picture = desktop.setting("ActiveSheet").vba_get("Shapes", [1])
    assert [picture.vba_get("Left"), picture.vba_get("Top")] == pytest.approx([30, 45])


def test_nothing_but_customers_is_nothing_to_share(desktop):
    def user(form):
        form.ok()
        assert "Nothing is left to share" in form.message
        form.cancel()

    put_customers(desktop).press("Save a copy to share", user)


@pytest.fixture
def unbound(desktop, monkeypatch):
    """A workbook that was calculated where the add-in's functions were unknown."""
    with monkeypatch.context() as patch:
        patch.delitem(registry.FUNCTIONS, "LOGIT_FIT")
        put_customers(desktop).fill(
            {"H1": FIT, "F1": "=UNKNOWN(1)", "F2": "=LOGIT_PROB({0,1},0)", "F3": "=1/0"}
        )
        assert desktop.spill("H1") == [[NAME_ERROR]]
    desktop.entered.clear()
    return desktop


def opening(desktop):
    before = desktop.settings
    for event in ("WorkbookOpen", "WorkbookActivate"):
        desktop.app.run(f"ThisWorkbook.host_{event}", desktop.sheet.book)
    assert desktop.settings == before


def test_opening_relinks_and_enters_only_broken_formulas_of_ours(unbound):
    others = [r"C:\Data\budget.xlsx", r"C:\not xllogit.xlam"]
    links = own(unbound.sheet.book, "links", [THEIRS, *others])
    opening(unbound)
    assert links == [unbound.app.application.vba_get("ThisWorkbook").vba_get("FullName"), *others]
    assert unbound.entered == [FIT]
    assert coefficients(unbound.spill("H1")) == pytest.approx([INTERCEPT, SLOPE])
    opening(unbound)
    assert unbound.entered == [FIT]


def test_a_workbook_that_opened_before_the_addin_is_repaired(unbound):
    unbound.app.run("ThisWorkbook.Workbook_Open")
    assert unbound.entered == [FIT]


def test_opening_a_sound_workbook_changes_nothing_and_starts_no_python(desktop):
    desktop.fill({"A1": "=UNKNOWN(1)", "A2": "=1+1", "A3": "LOGIT_FIT"})
    desktop.entered.clear()
    opening(desktop)
    assert desktop.entered == desktop.windows.starts == []


def test_repair_links_says_what_it_did(unbound):
    own(unbound.sheet.book, "links", [THEIRS])
    unbound.sheet.vba_get("Protect")
    assert "Unprotect the sheets" in unbound.press("Repair links")[0]
    unbound.sheet.vba_get("Unprotect")
    assert unbound.press("Repair links")[0].endswith("LOGIT formulas entered again: 2")
    assert len(unbound.spill("H1")) > 10


def test_an_old_style_array_formula_stays_one(desktop):
    desktop.fill({"A1": [[0.0], [1.0]]})
    desktop.range("C1:C2").vba_set("FormulaArray", "=LOGIT_PROB({0,1},A1:A2)")
    assert desktop.press("Repair links")[0].endswith("LOGIT formulas entered again: 1")
    assert desktop.range("C2").vba_get("HasArray")
