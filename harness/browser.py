"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

EXECUTABLE = shutil.which("chromium") or shutil.which("chromium-browser")
# The same engine without the windows around it, which take a third of a test's time.
HEADLESS_SHELL = shutil.which("chromium-headless-shell")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def chromium(executable=EXECUTABLE):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=FLAGS)


def accessibility_faults(page, **options):
    """What axe-core finds wrong with the page as it is now, or an empty text."""
    from axe_playwright_python.base import AXE_SCRIPT, AxeResults

    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    # Handing over the rules that passed would take longer than checking them.
    run = "async options => ({violations: (await axe.run(options)).violations})"
    results = AxeResults(page.evaluate(run, {"resultTypes": ["violations"], **options}))
    return results.generate_report() if results.violations_count else ""
