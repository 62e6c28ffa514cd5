"""Time from a click in Chromium until the new colours and price are painted.

`python -m benchmarks.repaint` uses seed/pc; `python -m benchmarks.repaint large` uses Renault big and OpenDB.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.public_data import data, unpack_opendb
from harness.browser import chromium
from harness.server import Server, pickwell
from pickwell.evaluation.report import print_table

CLICKS = {"pc": 100, "renault": 20, "opendb": 20}
CLICKS_PER_BUILD = 20

# A message posted from an animation frame arrives once that frame has been drawn.
STOPWATCH = """() => addEventListener('click', ({ timeStamp }) => {
  const busy = () => document.querySelector('#page[data-pending=true], .options:empty');
  window.painted = new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - timeStamp);
    const frame = () => (busy() ? requestAnimationFrame(frame) : port2.postMessage(0));
    requestAnimationFrame(frame);
  });
}, true)"""
# A row that was far out of view is brought up to date in the frame after it arrives.
BRING_INTO_VIEW = """async (row) => {
  row.scrollIntoView({ block: 'nearest' });
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


def import_large(folder):
    renault = data("renault/big")
    for arguments in (
        ["product", "opendb", unpack_opendb(folder / "opendb")],
        ["product", "renault", renault / "model.xml"],
        ["orders", "renault", *renault.glob("sales-*.csv")],
    ):
        pickwell(folder / "data", "import", *arguments).check_returncode()


def timed_click(page, target):
    target.click()
    return page.evaluate("window.painted")


def shop(page, product, generator):
    """Random fitting choices on random tabs. Returns the times to choose and to open a list, in ms."""
    choosing, opening = [], []
    while len(choosing) < CLICKS[product]:
        page.goto(f"/?product={product}")
        page.locator("#page[data-pending=false]").wait_for()
        page.evaluate(STOPWATCH)
        goal = len(choosing) + CLICKS_PER_BUILD
        while len(choosing) < goal:
            if tabs := page.get_by_role("tab").all():
                generator.choice(tabs).click()
            row = generator.choice(page.locator(".attribute").all())
            row.evaluate(BRING_INTO_VIEW)
            if (current := row.locator(".current [aria-expanded=false]")).count():
                opening.append(timed_click(page, current))
            if fitting := row.locator("[role=option]:is([data-look=valid], [data-look=default])").all():
                choosing.append(timed_click(page, generator.choice(fitting)))
    return choosing, opening


def main():
    large = sys.argv[1:] == ["large"]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        if large:
            import_large(Path(scratch))
        with Server(Path(scratch) / "data") as server, chromium() as browser:
            page = browser.new_page(base_url=server.url, viewport={"width": 1440, "height": 900})
            for product in ["renault", "opendb"] if large else ["pc"]:
                for name, times in zip(
                    ("choose", "open a list"), shop(page, product, random.Random(1)), strict=True
                ):
                    if len(times) > 1:
                        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
                        figures = (len(times), statistics.median(times), p95, max(times))
                        rows.append([product, name, *(f"{figure:.0f}" for figure in figures)])
    print_table("Click to paint", ["Product", "Click", "Clicks", "Median ms", "p95 ms", "Worst ms"], rows)


if __name__ == "__main__":
    main()
