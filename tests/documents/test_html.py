import base64
from zipfile import ZipFile

import pytest

from fieldscore import InputWarning
from fieldscore.core.grounding.pages import UnreadableError
from tests.documents.made_up import text_of


def test_hidden_and_struck_text_is_left_out(shared):
    assert text_of(shared / "documents/html_hidden.html") == "Inv\nTOTAL 4711.25\nWas"


def test_a_page_that_is_only_an_unread_picture_fails(shared):
    with pytest.raises(UnreadableError, match="has no text, and a picture"):
        text_of(shared / "documents/html_img.html")


def test_a_picture_inside_the_file_is_read_and_one_outside_is_named(shared, save):
    with ZipFile(shared / "documents/docx_scan_with_title.docx") as archive:
        picture = archive.read(next(name for name in archive.namelist() if "/media/" in name))
    page = f'<h1>Invoice</h1><img src="data:image/png;base64,{base64.b64encode(picture).decode()}"><img src=logo.png>'
    with pytest.warns(InputWarning, match="in another file was not read"):
        assert text_of(save("a.html", page)) == "Invoice\nTOTAL 4711.25"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("1,250<sup><a href=#n>1</a></sup>", "1,250^1"),
        ("4711<span style='vertical-align: super'>25</span>", "4711^25"),
        ("<style>.row{display:flex}</style><p class=row><span>12</span><span>50</span>", "12 50"),
        ("<span>12</span><span style='float:right'>50</span>", "12 50"),
        ("<style>b{display:block}</style><b>12</b><b>50</b>", "12 50"),
        ("<b>12</b><i>50</i>", "1250"),
        ("<p style='white-space:pre-line'>Net 12\nTax 2", "Net 12\nTax 2"),
        ("<style>.row:after, .row::before{visibility:hidden}</style><p class=row>Net 12", "Net 12"),
        ("<style>p:hover{display:none}</style><p>Net 12", "Net 12"),
        ("<style media=print>p{display:none}</style><p>Net 12", "Net 12"),
        ("<style>@media (max-width:9px){p{display:none}}</style><p>Net 12", "Net 12"),
        ("<style>p{display:none} .on{display:block}</style><p>Old<p class=on>Net 12", "Net 12"),
        ("<style>body{display:none}</style>Net 12", "Net 12"),
        ("Net <span style='text-decoration:line-through red'>15</span>12", "Net 12"),
        ("<ol start=3 type=a><li>x<li value=9>y<li>z</ol>", "c. x\ni. y\nj. z"),
        ("<table><tr><td rowspan=2>a<td>b<td>c<tr><td>e<td>f<tr><td>g<td>h</table>", "a | b | c\n| e | f\ng | h"),
        ("<table><tr><td>a<td rowspan=2 colspan=2>b<td>c<tr><td>e<td>f</table>", "a | b | | c\ne | | | f"),
        ("<ol reversed><li>x<li>y</ol>", "2. x\n1. y"),
        ("<input type=radio checked>Yes<input type=radio>No", "[x] Yes [ ] No"),
        ("<select><option>Red<option selected>Blue</select>", "Red\n[x] Blue"),
        ("<script src=a.js /><noscript>Net 12</noscript>", "Net 12"),
    ],
)
def test_styles_lists_and_forms_read_as_they_are_shown(save, markup, text):
    assert text_of(save("a.html", markup)) == text
