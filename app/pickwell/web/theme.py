"""A shop's colour as the accent of every page, shaded until text in it and on it can be read."""

Colour = tuple[float, ...]

CONTRAST = 4.6
"""WCAG AA asks for 4.5, and rounding to whole bytes takes a little."""
TINT = 0.1
_WHITE, _BLACK = (255.0,) * 3, (0.0,) * 3
# The surfaces of base.css that are closest to text, and the cards on which tints lie.
_LIGHT_SURFACE, _DARK_SURFACE, _DARK_CARD = (240, 240, 244), (37, 37, 46), (26, 26, 33)


def stylesheet(colour: str) -> str:
    """For a colour written as #rrggbb."""
    own = tuple(bytes.fromhex(colour[1:]))
    light_tint, dark_tint = _mixed(_WHITE, own, TINT), _mixed(_DARK_CARD, own, 2 * TINT)
    light = _readable(own, _BLACK, light_tint, _LIGHT_SURFACE)
    dark = _readable(own, _WHITE, dark_tint, _DARK_SURFACE)
    return (
        f":root {{ --accent: light-dark({_hex(light)}, {_hex(dark)}); "
        f"--accent-soft: light-dark({_hex(light_tint)}, {_hex(dark_tint)}); "
        "--on-accent: light-dark(#fff, #101014); }\n"
    )


def _readable(colour: Colour, towards: Colour, *grounds: Colour) -> Colour:
    shades = (_mixed(colour, towards, step / 100) for step in range(101))
    return next(shade for shade in shades if all(_contrast(shade, ground) >= CONTRAST for ground in grounds))


def _mixed(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(own + share * (theirs - own) for own, theirs in zip(colour, other, strict=True))


def _contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Colour) -> float:
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (c / 255 for c in colour))
    return float(sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))


def _hex(colour: Colour) -> str:
    return f"#{bytes(map(round, colour)).hex()}"
