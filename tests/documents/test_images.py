import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from benchmarks.made_up_pages import picture
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import images, open_document


def first_page(path):
    return Image.open(io.BytesIO(open_document(path).images(range(1))[0]))


def dark_cells(page):
    return (np.array(page.convert("L").resize((4, 8), Image.Resampling.NEAREST)) < 128).nonzero()


def test_a_grey_tiff_that_is_stored_sideways_is_drawn_upright(shared):
    page = first_page(shared / "documents/turned_grey.tif")
    assert page.size == (100, 200)
    assert np.transpose(dark_cells(page)).tolist() == [[0, 3]]


def test_a_fax_has_its_true_proportions(shared):
    assert first_page(shared / "documents/fax.tif").size == (1728, 1078 * 204 // 98)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_boxes_are_on_the_page_as_its_orientation_turns_it(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture("TOTAL 4711.25", size=(400, 200)).convert("L").rotate(90, expand=True).save(tmp_path / name, exif=exif)
    document = Document(open_document(tmp_path / name))
    assert (document.text, first_page(tmp_path / name).size) == ("TOTAL 4711.25", (400, 200))
    assert document.place((0, 13)).box == pytest.approx((0.05, 0.12, 0.52, 0.26), abs=0.05)


def test_each_frame_of_a_tiff_is_a_page(tmp_path):
    first, *rest = picture("First 11"), picture(""), picture("Third 33")
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    assert [page.text for page in open_document(tmp_path / "a.tif").pages()] == ["First 11", "", "Third 33"]


def test_heic_is_read_with_its_library_and_otherwise_the_reason_names_it(tmp_path, monkeypatch):
    pillow_heif.from_pillow(picture("TOTAL 4711.25")).save(tmp_path / "a.heic")
    assert Document(open_document(tmp_path / "a.heic")).text == "TOTAL 4711.25"
    monkeypatch.setattr(images, "find_spec", lambda _: None)
    with pytest.raises(UnreadableError, match=r"HEIC, which needs pillow-heif.*save it as JPEG"):
        open_document(tmp_path / "a.heic").pages()


def test_an_image_that_is_cut_short_is_not_read_in_part(tmp_path):
    picture("TOTAL 4711.25").save(whole := io.BytesIO(), "JPEG")
    (tmp_path / "a.jpg").write_bytes(whole.getvalue()[:-500])
    with pytest.raises(UnreadableError, match="damaged, or is not an image"):
        open_document(tmp_path / "a.jpg").pages()


@pytest.mark.parametrize("size", [(300, 400), (111, 149), (300, 833), (7, 1)])
def test_scaling_strip_by_strip_leaves_no_seams(monkeypatch, size):
    monkeypatch.setattr(images, "_STRIP_PIXELS", 5_000)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (400, 300, 3), np.uint8))
    whole = noise.resize(size, Image.Resampling.LANCZOS)
    assert abs(np.array(images._on_white(noise, *size), int) - np.array(whole)).max() <= 1


def test_a_webp_that_would_take_too_much_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("fieldscore.documents.images.MAX_WEBP_PIXELS", 99)
    Image.new("RGB", (10, 10)).save(tmp_path / "a.webp")
    with pytest.raises(UnreadableError, match="Save it as JPEG"):
        open_document(tmp_path / "a.webp").images(range(1))
