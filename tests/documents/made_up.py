"""Small documents, made for a test."""

from PIL import Image

from fieldscore.documents import open_document


def text_of(path):
    """A file's text, with a form feed between pages."""
    return "\f".join(page.text for page in open_document(path).pages())


def write_pdf(path, pages, *, typed=None, trailer=""):
    """Each page is a line of text, or None for a scan. `typed` is the value of a form's box on every page."""

    def stream(content, more=""):
        return f"<< {more} /Length {len(content)} >>\nstream\n{content}\nendstream"

    font = "/Font << /F 3 0 R >>"
    form = f"/AcroForm << /Fields [5 0 R] /DR << {font} >> >>" if typed else ""
    kids = " ".join(f"{6 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        stream("a", "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"),
        f"<< /Type /Annot /Subtype /Widget /FT /Tx /T (box) /V ({typed}) /F 4 /Rect [20 20 180 40] /DA (/F 9 Tf) >>",
    ]
    for at, text in enumerate(pages):
        scan = "q 200 0 0 200 0 0 cm /I Do Q BT /F 5 Tf 9 9 Td (Scanned by an app) Tj ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents {7 + 2 * at} 0 R "
            f"/Resources << {font} /XObject << /I 4 0 R >> >> {'/Annots [5 0 R]' if typed else ''} >>",
            stream(scan if text is None else f"BT /F 1 Tf 9 99 Td ({text}) Tj ET"),
        ]
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    ending = f"trailer\n<< /Root 1 0 R /Size {size} {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    path.write_bytes(f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{ending}".encode())


def write_tiff(path, pages):
    """Page n is 10 + n pixels wide."""
    first, *rest = (Image.new("L", (10 + at, 10)) for at in range(pages))
    first.save(path, save_all=True, append_images=rest)
