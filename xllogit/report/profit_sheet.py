"""The Profit sheet, whose formulas follow its cost, value and list size cells."""

from typing import Any

import numpy as np

from xllogit.analysis.population import percent
from xllogit.campaign.profit import profit_table
from xllogit.report.charts import stored
from xllogit.report.description import Area, Axis, Chart, Formula, Highlight, Series, Validation
from xllogit.report.live import LiveRanking
from xllogit.report.page import Page
from xllogit.report.styles import FINE_PERCENT, MARKED, MONEY, NOTE, ORANGE, PERCENT, WHOLE

_TABLE_LEVELS, _CHART_LEVELS = 20, 100


def add_profit(page: Page, data: Page, live: LiveRanking, cost: float, value: float) -> str:
    """Returns a sentence for the Summary."""
    ranking = live.ranking
    size = float(round(ranking.total))
    table = profit_table(
        ranking.scores, ranking.events, ranking.others, cost, value, levels=_TABLE_LEVELS, list_size=size
    )
    saved: dict[str, Any] = table.figures
    money = WHOLE if size * max(cost, value * ranking.rate) >= 1000 else MONEY
    # Room for the larger figures of a larger list.
    page.widths |= dict.fromkeys(range(1, 6), 116)

    page.heading("Assumptions", "Change the yellow cells, and the rest of this sheet follows.")
    for name, words, given, num_format, least in (
        ("contact_cost", "Cost per contact", cost, MONEY if cost >= 0.1 else "0.0000", 0),
        ("response_value", "Value per response", value, MONEY, 1e-9),
        ("list_size", "List size", size, WHOLE, 1),
    ):
        page.names[name] = cell = page.input(words, given, num_format)
        message = "Enter a number above 0." if least else "Enter a number, 0 or more."
        page.validations.append(Validation(cell, message, least, 1e15))

    page.heading("Whom to contact")
    best = _add_answers(page, live, saved, money)
    page.charts(_chart(data, live, cost, value, size, best))

    page.heading(
        "Profit by depth", "Contacting the best scores first. The most profitable of these rows is green."
    )
    rows = range(page.row + 2, page.row + 2 + _TABLE_LEVELS)
    rates = np.asarray(table.columns["Responses"]) / np.asarray(table.columns["Contacts"])
    texts = {
        "Contacts": "=A{0}*list_size",
        "Responses": "=B{0}*G{0}",
        "Cost": "=B{0}*contact_cost",
        "Revenue": "=C{0}*response_value",
        "Profit": "=E{0}-D{0}",
    }
    live_columns = {
        name: list(map(Formula, map(text.format, rows), np.asarray(table.columns[name]).tolist()))
        for name, text in texts.items()
    }
    columns = {"Depth": table.columns["Depth"], **live_columns, "Response rate": rates}
    formats = {"Depth": "0%", "Contacts": WHOLE, "Responses": "#,##0.0"}
    areas = page.columns(
        columns | {"Lowest score": table.columns["Lowest score"]},
        formats | dict.fromkeys(("Cost", "Revenue", "Profit"), money),
    )
    condition = f"=AND($F{rows[0]}>0,$F{rows[0]}=MAX({areas['Profit'].local}))"
    page.highlights.append(Highlight(Area(page.name, rows[0] - 1, 0, len(rows), 8), condition, MARKED))
    caution = "Every response is credited to the contact, though some people might have responded anyway."
    page.paragraph(f"{caution} {live.note}".strip(), NOTE)
    return _sentence(saved, cost, value, money)


def _add_answers(page: Page, live: LiveRanking, saved: dict[str, Any], money: str) -> tuple[Area, Area]:
    """Returns the cells of the best depth and its profit."""
    scores, events, others, found, count = map(
        live.area, ("Judged probability", "Events", "Non-events", "Events so far", "Count so far")
    )
    total = f"MAX({count})"
    profits = f"({found}*response_value-{count}*contact_cost)*list_size/{total}"
    # The first row is here, and each answer is on the row after the one before.
    even, depth, _, best, everyone = (f"B{page.row + i}" for i in range(1, 6))
    paying = f"({scores}>={even}*(1-1E-12))"
    answers = {
        "Break-even probability": (
            "=contact_cost/response_value",
            FINE_PERCENT,
            "A contact pays above this.",
        ),
        "Best depth": (
            f"=IF({best}>0,1-SUMPRODUCT(MAX(({profits}>={best}*(1-1E-12))*(1-{count}/{total}))),0)",
            PERCENT,
            "Picked with hindsight, so expect a little less next time.",
        ),
        "Best contacts": (f"={depth}*list_size", WHOLE, ""),
        "Best profit": (f"=MAX(0,SUMPRODUCT(MAX({profits})))", money, ""),
        "Profit mailing everyone": (
            f"=list_size*(response_value*MAX({found})/{total}-contact_cost)",
            money,
            "",
        ),
        "Gain over mailing everyone": (f"={best}-{everyone}", money, ""),
        "Depth at break-even": (
            f"=SUMPRODUCT({paying}*({events}+{others}))/{total}",
            PERCENT,
            "Contacting everyone at or above the break-even probability.",
        ),
        "Profit at break-even": (
            f"=SUMPRODUCT({paying}*({events}*response_value-({events}+{others})*contact_cost))*list_size/{total}",
            money,
            "",
        ),
    }
    cells = {
        name: page.fact(name, Formula(text, saved[name]), num_format, remark)
        for name, (text, num_format, remark) in answers.items()
        if not np.isnan(saved[name])
    }
    return cells["Best depth"], cells["Best profit"]


def _chart(
    data: Page, live: LiveRanking, cost: float, value: float, size: float, best: tuple[Area, Area]
) -> Chart:
    depths = np.linspace(0, 1, _CHART_LEVELS + 1)
    found = live.ranking.captured(depths) * live.ranking.rate
    first = data.row + 4
    profits = [
        Formula(
            f"=list_size*(B{row}*response_value-A{row}*contact_cost)", size * (share * value - depth * cost)
        )
        for row, (depth, share) in enumerate(zip(depths.tolist(), found.tolist(), strict=True), first)
    ]
    x, _, y = stored(data, "Profit", {"Depth": depths, "Responses per list member": found, "Profit": profits})
    return Chart(
        "Profit by depth",
        [Series("Profit", x, y), Series("Best depth", *best, "points", ORANGE)],
        Axis("Share of the list contacted, best scores first", "0%", 0, 1),
        Axis("Profit", WHOLE),
    )


def _sentence(saved: dict[str, Any], cost: float, value: float, money: str) -> str:
    terms = f"At {cost:,.10g} a contact and {value:,.10g} a response"
    if not saved["Best depth"]:
        return f"{terms}, no depth of the list makes a profit."
    best, everyone = (
        f"{saved[name]:z,.{0 if money == WHOLE else 2}f}"
        for name in ("Best profit", "Profit mailing everyone")
    )
    earned = f"would have earned {best} on a list of {saved['List size']:,.0f}"
    if saved["Best depth"] > 1 - 1e-9:
        return f"{terms}, contacting everyone is best, and {earned}."
    return (
        f"{terms}, contacting the best-scored {percent(saved['Best depth'])} {earned}, against {everyone} "
        "from contacting everyone. That depth was picked with hindsight, so expect less next time."
    )
