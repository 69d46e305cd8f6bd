"""Rearranging a page's elements into those that Markdown has."""

from bs4 import BeautifulSoup, Tag

FOOTNOTE = "data-footnote"
"""The attribute with a footnote's number, on its mark and on its text."""
_BLOCKS = ["main", "header", "footer", "aside", "figure", "details", "summary", "address", "center", "dt", "dd"]
_NOT_FOR_CELLS = ["table", "pre", "h1", "h2", "h3"]
_CELLS = ["td", "th"]
_MOST_SPANNED = 100


def simplify(tree: BeautifulSoup) -> None:
    for unseen in tree.select("[hidden], [role=navigation], a.headerlink"):
        unseen.extract()
    _gather_footnotes(tree)
    for table in tree.find_all("table"):
        rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
        if table.get("role") == "presentation" or table.find(_NOT_FOR_CELLS):
            # It lays the page out, and a Markdown table would put all that it holds on one line.
            for part in (table, *rows, *(cell for row in rows for cell in row.find_all(_CELLS, recursive=False))):
                part.name = "div"
        else:
            _square(tree, table, rows)
    for block in tree.find_all(_BLOCKS):
        block.name = "div"
    for typed in tree.find_all(["tt", "kbd", "samp"]):
        typed.name = "code"


def _gather_footnotes(tree: BeautifulSoup) -> None:
    """Marks footnotes and moves them to the end.

    A raised link to an item of a list is a footnote, in Word's, pandoc's and Wikipedia's pages alike.
    """
    texts = {f"#{tag['id']}": tag for tag in tree.select("li[id], aside[id]")}
    numbers: dict[str, str] = {}
    links = tree.select("a[href^='#']")
    marks = [link for link in links if link["href"] in texts and (link.sup or link.find_parent("sup"))]
    ways_back = {f"#{tag.get('id')}" for mark in marks for tag in (mark, mark.parent) if tag}
    for mark in marks:
        number = numbers.setdefault(str(mark["href"]), str(len(numbers) + 1))
        is_wrapped = mark.parent and mark.parent.name == "sup" and len(mark.parent.contents) == 1
        raised = mark.parent if mark.parent and is_wrapped else mark
        raised.name, raised[FOOTNOTE] = "sup", number
    for name, number in numbers.items():
        text, holder = texts[name], texts[name].parent
        text.extract()
        if holder and holder.name == "ol" and not holder.li:
            holder.extract()
        for link in text.select("a[href]"):
            if link["href"] in ways_back:
                link.extract()
        text.name, text[FOOTNOTE] = "footnote", number
        tree.append(text)


def _square(tree: BeautifulSoup, table: Tag, rows: list[Tag]) -> None:
    """Gives every row a cell for every column, so that what follows a merged cell stays under its heading."""
    grid: list[dict[int, Tag | None]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        column = 0
        for cell in row.find_all(_CELLS, recursive=False):
            while column in grid[at]:
                column += 1
            for spanned in grid[at : at + _span(cell, "rowspan")]:
                spanned.update(dict.fromkeys(range(column, column + _span(cell, "colspan"))))
            grid[at][column], cell.attrs = cell.extract(), {}
    width, caption = max((max(cells, default=-1) + 1 for cells in grid), default=0), table.caption
    if caption:
        caption.name = "p"
        table.insert_before(caption)
    table.clear()
    for cells in grid:
        table.append(row := tree.new_tag("tr"))
        row.extend([cells.get(column) or tree.new_tag("td") for column in range(width)])


def _span(cell: Tag, name: str) -> int:
    stated = str(cell.get(name, "")).strip()
    return min(max(int(stated[:4]), 1), _MOST_SPANNED) if stated.isdecimal() else 1
