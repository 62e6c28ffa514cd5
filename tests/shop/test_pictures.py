"""The store of pictures."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from PIL import ExifTags, Image
from sqlalchemy import func, select

from harness.pictures import blank_png, decoded, encoded, picture
from harness.server import ADMIN
from pickwell.base.errors import FileError
from pickwell.catalog import model
from pickwell.catalog.stock import with_edits
from pickwell.core.pictures import PictureFile, copies
from pickwell.shop.pictures import Pictures, picture_address, pictures
from pickwell.shop.publishing import Publishing
from pickwell.shop.storefront import Storefront
from tests.genesis.desks import desk

SCRIPT = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
CUT_OFF = encoded(Image.effect_noise((200, 200), 50), "JPEG")[:5000]


def upload(client, content):
    return client.post("/admin/pictures?filename=oak.png", content=content, headers=ADMIN)


def test_visitors_get_small_copies_that_they_may_keep_and_never_the_file(client):
    stored = upload(client, picture(size=(2000, 1000)) + b"<script>").json()
    for address, size in ((stored["image"], (1600, 800)), (stored["thumbnail"], (320, 160))):
        reply = client.get(address)
        assert (decoded(reply.content).size, reply.headers["content-type"]) == (size, "image/webp")
        assert b"<script>" not in reply.content
        assert "immutable" in reply.headers["cache-control"]
        assert client.get(address, headers={"If-None-Match": reply.headers["etag"]}).status_code == 304
    assert client.get(f"/pictures/{stored['id']}/original.webp").status_code == 422
    missing = client.get("/pictures/0/large.webp")
    assert (missing.status_code, missing.headers.get("cache-control")) == (404, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SCRIPT, "SVG can hold scripts"),
        (b"", "no JPEG"),
        (picture(kind="TIFF"), "no JPEG"),
        (CUT_OFF, "damaged"),
        (blank_png(6000, 6000), "at most 30,000,000 pixels"),
        (blank_png(1, 40_000), "30,000 on a side"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_what_is_no_usable_picture_is_refused_by_name(client, content, cause):
    reply = upload(client, content)
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith("oak.png: ")
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    ("content", "pixel"),
    [
        *(
            (picture((200, 40, 40), kind=kind), (200, 40, 40, 255))
            for kind in ("JPEG", "GIF", "WEBP", "AVIF")
        ),
        (picture((0, 255, 255, 0), kind="JPEG", mode="CMYK"), (255, 0, 0, 255)),
        (picture(32_896, mode="I;16"), (128, 128, 128, 255)),
        (picture((10, 200, 10, 128), mode="RGBA"), (10, 200, 10, 128)),
    ],
    ids=["JPEG", "GIF", "WebP", "AVIF", "for print", "16 bits", "transparent"],
)
def test_a_copy_keeps_the_colour(content, pixel):
    copy = decoded(copies("a", content)["thumbnail"]).convert("RGBA")
    assert copy.getpixel((5, 5)) == pytest.approx(pixel, abs=6)


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_photo_is_turned_upright_and_loses_the_notes_of_the_camera(mode):
    notes, photo = Image.Exif(), Image.new(mode, (400, 200), "black")
    notes.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "The owner at home"})
    photo.paste("white", (0, 0, 200, 200))
    for content in copies("a.jpg", encoded(photo, "JPEG", exif=notes)).values():
        copy = decoded(content).convert("L")
        assert copy.height == 2 * copy.width
        assert copy.getpixel((copy.width - 5, 5)) > 240
        assert b"owner" not in content


def test_a_mistyped_note_does_not_hold_up_a_photo():
    notes = Image.Exif()
    notes.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "x"})
    # The text of the artist now stands where the width, a number, belongs.
    photo = picture(kind="JPEG", exif=notes.tobytes().replace(b"\x01\x3b", b"\x01\x00"))
    assert decoded(copies("a.jpg", photo)["large"]).size == (30, 40)


def test_one_damaged_file_stores_none_and_the_same_file_is_stored_once(context):
    def count():
        with context.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(pictures))

    store, good = context.get(Pictures), PictureFile.of("good.png", picture())
    with pytest.raises(FileError, match=r"cut\.jpg: the picture is damaged"):
        store.add_all([good, PictureFile.of("cut.jpg", CUT_OFF)])
    assert count() == 0
    assert store.add("one.png", picture()) == store.add("other.png", picture()) == good.id
    assert (count(), store.read(good.id)) == (1, picture())


def test_a_picture_is_deleted_a_day_after_no_version_or_logo_has_it(context):
    store, storefront = context.get(Pictures), context.get(Storefront)
    names = "unused", "old photo", "photo", "old logo", "logo"
    ids = {name: store.add(name, picture((50 * number, 0, 0))) for number, name in enumerate(names)}

    def stored_after(hours):
        store.sweep(datetime.now(UTC) + timedelta(hours=hours))
        return [name for name in names if store.has(ids[name])]

    for age in ("old ", ""):
        photo, logo = (
            model.Image("oak.png", ids[f"{age}photo"]),
            picture_address(ids[f"{age}logo"], "thumbnail"),
        )
        context.get(Publishing).publish(
            "desk", with_edits(desk(), {("top", "oak"): {"image": photo}}), "A photo"
        )
        storefront.change(lambda site, logo=logo: replace(site, logo=logo))
    assert stored_after(23) == list(names)
    assert stored_after(25) == ["old photo", "photo", "logo"]
    storefront.delete_product("desk")
    assert stored_after(25) == ["logo"]
