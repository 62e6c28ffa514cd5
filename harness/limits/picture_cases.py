"""Pictures past a limit."""

from harness.limits.inputs import repeated
from harness.limits.rig import Cases, Request
from harness.pictures import blank_png

case = Cases()


@case("PICTURE_BYTES", "An upload of no stated length, 10 times the limit")
def _(_rig, limit):
    return Request("POST", "/admin/pictures", content=repeated(b"a", 10 * limit))


@case("PICTURE_PIXELS", "A small upload, 10 times the limit")
def _(_rig, limit):
    return Request("POST", "/admin/pictures", content=blank_png(20_000, limit // 2_000))
