"""Drives the page as a person does, with the mouse or with the keyboard alone."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from harness.browser import accessibility_faults

PHONE, DESKTOP = 375, 1440
MOST_KEY_PRESSES = 200
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

# The key that brings the focus nearer to an element, or null once it is there.
NEXT_KEY = """target => {
  const focused = document.activeElement;
  if (focused === target) return null;
  const ahead = focused.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
  if (target.closest('[role=listbox], [role=tablist]')?.contains(focused)) {
    return ahead ? 'ArrowRight' : 'ArrowLeft';
  }
  return ahead ? 'Tab' : 'Shift+Tab';
}"""


def link(product="pc", selections=None, **more):
    chosen = {f"s.{attribute}": value for attribute, value in (selections or {}).items()}
    return f"/?{urlencode({'product': product, **more, **chosen})}"


def as_on_the_page(selections):
    """The page says "none" for a quantity without units."""
    return {attribute: "none" if value == {} else value for attribute, value in selections.items()}


def euros(minor_units):
    return f"€{minor_units / 100:,.2f}"


def fill_in_details(shopper):
    shopper.press(shopper.button("Review order"))
    shopper.write(shopper.dialog.get_by_label("Name"), "Test Customer")
    shopper.write(shopper.dialog.get_by_label("Email"), "customer@example.com")


class Shopper:
    def __init__(self, page, keyboard=False):
        self.page = page
        self.keyboard = keyboard
        self.console = []
        page.on("console", lambda message: self.console.append(message.text))
        page.on("pageerror", lambda error: self.console.append(error.stack))

    def visit(self, address="/"):
        self.page.goto(address)
        self.settle()
        return self

    def settle(self):
        self.page.locator("#page[data-pending=false]").wait_for()

    def ask(self, path, **body):
        """What the API says, to compare the page with."""
        reply = self.page.request.post(path, data=body)
        assert reply.ok, reply.text()
        return reply.json()

    def reach(self, target):
        for _ in range(MOST_KEY_PRESSES):
            if (key := target.evaluate(NEXT_KEY)) is None:
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"The keyboard does not reach {target}")

    def press(self, target, key="Enter"):
        if self.keyboard:
            target.wait_for()
            self.reach(target)
            self.page.keyboard.press(key)
        else:
            target.click()

    def use(self, target):
        self.press(target)
        self.settle()

    def write(self, field, text):
        if self.keyboard:
            self.reach(field)
        else:
            field.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.press("Delete")
        self.page.keyboard.type(text)

    def pick_from_menu(self, menu, label):
        if not self.keyboard:
            menu.select_option(label=label)
            return
        self.reach(menu)
        self.page.keyboard.press("Home")
        for _ in range(menu.locator("option").all_text_contents().index(label)):
            self.page.keyboard.press("ArrowDown")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=isinstance(name, str))

    def row(self, attribute):
        return self.page.locator(f'[data-attribute="{attribute}"]')

    def option(self, attribute, value):
        return self.page.locator(f'[data-key="option:{attribute}:{value}"]')

    def current(self, attribute):
        return self.page.locator(f'[data-key="open:{attribute}"]')

    def line(self, attribute, value):
        """Of a part that a quantity has."""
        return self.row(attribute).locator(f'[data-value="{value}"]')

    def options(self, attribute):
        return self.row(attribute).locator("[role=option]")

    def offered(self, attribute):
        """Each listed value's id and look, in the order shown."""
        self.options(attribute).first.wait_for()
        pairs = self.options(attribute).evaluate_all("all => all.map(o => [o.dataset.key, o.dataset.look])")
        return {key.split(":", 2)[2]: look for key, look in pairs}

    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    @property
    def order_id(self):
        return self.dialog.get_by_role("link", name="See your order").get_attribute("href").split("/")[2]

    @property
    def price(self):
        return self.page.locator("#price")

    @property
    def selections(self):
        pairs = self.page.evaluate("[...new URLSearchParams(location.search)]")
        found = {}
        for name, value in pairs:
            if name.startswith("s."):
                units = re.fullmatch(r"(\d+)\*(.+)", value)
                found[name[2:]] = found.get(name[2:], {}) | {units[2]: int(units[1])} if units else value
        return found

    def open_tab(self, name):
        self.press(self.page.get_by_role("tab").filter(has=self.page.locator(f'text="{name}"')))

    def open_summary(self):
        if self.page.viewport_size["width"] == PHONE and not self.page.locator("#details").is_visible():
            self.press(self.button("Summary"))

    def choose(self, attribute, value):
        if self.current(attribute).count():
            self.press(self.current(attribute))
        self.use(self.option(attribute, value))

    def expect_price_of(self, selections, product="pc"):
        check = self.ask(
            "/configurator/check", product=product, selections=selections, attributes=[], avoid_notes=True
        )
        expect(self.price).to_have_text(euros(check["price"]))
        return check

    def expect_accessible(self):
        assert not (faults := accessibility_faults(self.page, runOnly=WCAG_AA)), faults
        self.expect_no_overflow()

    def expect_no_overflow(self):
        overflowing = """[document.documentElement, ...document.querySelectorAll(
            '.dialog-body, #summary, #details, .attribute, .options')]
            .filter(box => box.scrollWidth > box.clientWidth).map(box => box.className || box.tagName)"""
        assert not (found := self.page.evaluate(overflowing)), found
