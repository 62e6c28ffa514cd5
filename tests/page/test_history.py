from playwright.sync_api import expect

from tests.page.shopper import link

GAMES = {"computer_type": "games"}
MUSIC = GAMES | {"music": "create"}


def expect_build(shopper, selections):
    shopper.expect_price_of(selections)
    assert shopper.selections == selections


def test_undo_reset_back_reload_and_a_shared_link(anyone):
    page = anyone.visit().page
    expect(anyone.button("Undo")).to_be_disabled()
    anyone.choose("computer_type", "games")
    anyone.choose("music", "create")

    page.go_back()
    expect_build(anyone, GAMES)
    page.go_forward()
    expect_build(anyone, MUSIC)
    anyone.open_tab("Components")
    page.reload()
    expect_build(anyone, MUSIC)
    expect(anyone.row("cpu")).to_be_visible()

    anyone.use(anyone.button("Reset"))
    expect_build(anyone, {})
    undo = anyone.button("Undo", page.locator("#toolbar"))
    anyone.use(undo)
    expect_build(anyone, MUSIC)
    anyone.use(undo)
    expect_build(anyone, GAMES)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    anyone.press(anyone.button("Share"))
    expect(page.locator("#toasts")).to_contain_text("copied")
    shared = page.evaluate("navigator.clipboard.readText()")
    expect_build(anyone.visit().visit(shared), GAMES)


def test_back_closes_one_dialog_at_a_time_and_changes_nothing_else(shopper):
    page, dialogs = shopper.visit().page, shopper.page.locator("dialog")
    shopper.choose("computer_type", "games")
    shopper.open_tab("Components")
    shopper.choose("cpu", "ryzen-5-5600")
    chosen = shopper.selections
    shopper.choose("memory", "crucial-pro-32gb-ddr5")
    shopper.press(shopper.button("Learn more", shopper.dialog).first)
    expect(dialogs).to_have_count(2)
    for left in (1, 0):
        page.wait_for_function("() => history.state.spare")
        page.go_back()
        expect(dialogs).to_have_count(left)
        expect_build(shopper, chosen)

    shopper.press(shopper.button("Help"))
    shopper.press(shopper.button("Close"))
    page.go_back()
    expect_build(shopper, GAMES)


def test_a_slow_reply_never_overwrites_a_newer_one(shopper):
    page = shopper.visit().page
    # The first reply is whole before the second click, so aborting its request cannot be what drops it.
    page.evaluate("""() => {
      const fetchNow = window.fetch;
      window.fetch = async (path, options) => {
        if (path !== '/configurator/check' || !JSON.parse(options.body).lines) return fetchNow(path, options);
        window.fetch = fetchNow;
        const reply = await fetchNow(path, options), text = await reply.text();
        await new Promise((resolve) => (window.deliver = resolve));
        return { ok: true, headers: reply.headers, text: () => text };
      };
    }""")
    shopper.press(shopper.option("computer_type", "games"))
    page.wait_for_function("() => Boolean(window.deliver)")
    shopper.choose("music", "create")
    expect_build(shopper, MUSIC)

    page.evaluate("() => { deliver(); return new Promise(requestAnimationFrame); }")
    expect_build(shopper, MUSIC)


def test_a_reply_that_arrives_during_a_click_does_not_swallow_it(shopper):
    page, held = shopper.visit().page, []
    page.wait_for_load_state("networkidle")
    page.route("**/configurator/check", lambda route: held.append(route), times=1)
    shopper.press(shopper.option("computer_type", "games"))
    shopper.option("music", "create").hover()
    page.mouse.down()
    held[0].continue_()
    page.wait_for_function("() => location.search.includes('total=')")
    page.mouse.up()
    expect_build(shopper, MUSIC)


def test_without_the_server_the_page_says_so_and_keeps_the_selections(anyone):
    anyone.page.clock.install()
    page = anyone.visit(link(selections=GAMES)).page
    page.context.set_offline(True)
    anyone.choose("music", "create")

    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator("#summary")).to_contain_text("Not up to date")
    expect(anyone.option("music", "create")).to_have_attribute("data-look", "selected")

    page.context.set_offline(False)
    page.clock.run_for(5000)
    expect_build(anyone, MUSIC)
    expect(page.get_by_role("alert")).to_have_count(0)
    anyone.console[:] = [line for line in anyone.console if "ERR_INTERNET_DISCONNECTED" not in line]


def test_a_mangled_link_opens_with_what_is_sound_in_it(shopper):
    selections = GAMES | {"__proto__": "x", "cpu": "", "constructor": "y"}
    shopper.visit(link(selections=selections, budget="-1e999", total="many"))
    shopper.expect_price_of(GAMES)
    expect(shopper.page.locator("#alerts li")).to_have_count(3)
