"""Damaged files, given to the commands and routes: each is taken, or refused with one of Pickwell's errors.

docs/benchmarks/imports.md says how to run it longer, with other inputs, or on PostgreSQL.
"""

import csv
import gzip
import os
import random
import re
import shutil
import signal
import traceback
import zipfile
from collections import Counter
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest
from fastapi.testclient import TestClient

from harness.databases import copy_sqlite, postgres_database, settings_for
from harness.limits.inputs import write, zipped
from pickwell.news.http import Http, Reply
from pickwell.news.peers.messages import INBOX_PATH, Invitation, Join, Recommend, Signer
from pickwell.news.peers.node import Identity, new_token
from pickwell.web.app import create_app
from tests.catalog.samples import write_workbook
from tests.fuzz import originals
from tests.fuzz.mutations import damaged, expression, flipped, one_damaged
from tests.fuzz.user import User

ROUNDS = int(os.environ.get("PICKWELL_TEST_FUZZ_ROUNDS", 8))
SEED = os.environ.get("PICKWELL_TEST_FUZZ_SEED", "0")
HANG_CPU_SECONDS = 120
TARGETS = {}


class Hang(BaseException):
    """Not an `Exception`, which lenient parsers would swallow."""


@pytest.fixture(scope="module")
def user(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        # The app's only way out is replaced, so that generated addresses reach no host.
        patch.setattr(Http, "get", lambda _, url, headers: Reply(url, 200, {}, user.feed))
        patch.setattr(Http, "post_json", lambda _, url, body: Reply(url, 204, {}, b""))
        url = None
        if os.environ.get("PICKWELL_TEST_FUZZ_ON_POSTGRES"):
            url = stack.enter_context(postgres_database(request.getfixturevalue("postgres_server")))
        else:
            copy_sqlite(request.getfixturevalue("demo_sqlite"), folder)
        app = create_app(settings_for(folder, url, public_url="https://shop.example"))
        user = User(stack.enter_context(TestClient(app, "https://testserver")), folder / "input")
        assert user.command("import", "product", "small", user.save(originals.FOLDER))
        yield user


def target(function):
    """It takes the user and a random source, gives one damaged input, and returns whether that was taken."""
    TARGETS[function.__name__] = function


def one_of(files, rng):
    name = rng.choice(sorted(files))
    return name, damaged(files[name], rng)


@target
def rules(user, rng):
    rule, formula, figure = (
        expression(rng, kind) for kind in ("yes/no", "number", rng.choice(["text", "number"]))
    )
    if rng.random() < 0.4:
        rule = damaged(rule.encode(), rng).decode(errors="replace")
    added = (
        f"[computed.figure]\nformula = '''{formula} '''\n[rules.fuzzed]\nrequire = '''{rule} '''\n"
        f"message = '''{{{figure}}} and {{figure}}'''\nseverity = '{rng.choice(['error', 'warning'])}'\n"
    )
    definition = originals.FOLDER["product.toml"].replace(b'= "draw_w"', b'= "figure"') + added.encode()
    return user.imports(user.save(originals.FOLDER | {"product.toml": definition}))


@target
def product_folder(user, rng):
    taken = user.imports(user.save(one_damaged(originals.FOLDER, rng)))
    if taken:
        user.command("check", "fuzzed")
        user.command("export", "product", "fuzzed", user.folder / "again.xlsx")
    return taken


@target
def prior(user, rng):
    return user.imports(user.save(originals.FOLDER | one_damaged(originals.PRIOR, rng)))


@target
def help_files(user, rng):
    return user.imports(user.save(originals.FOLDER | one_damaged(originals.HELP, rng)))


@target
def workbook(user, rng):
    path = user.save({"parts.xlsx": b""}) / "parts.xlsx"
    user.command("export", "product", "small", path, "--force")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheets = {name: data for name, data in members.items() if "worksheets/" in name or "workbook" in name}
    packed = (
        zipped(members | one_damaged(sheets, rng)) if rng.random() < 0.8 else flipped(zipped(members), rng)
    )
    return user.imports(write(path, packed))


@target
def shop_workbook(user, rng):
    tables = one_damaged(originals.PARTS | {"Settings": b"setting,value\nvat,9\ncurrency,EUR\n"}, rng)
    path = user.save({"parts.xlsx": b""}) / "parts.xlsx"
    sheets = {name.removeprefix("parts/").removesuffix(".csv"): _cells(data) for name, data in tables.items()}
    return user.imports(write_workbook(path, sheets), "--template", "small")


def _cells(data):
    lines = ("".join(filter(str.isprintable, line)) for line in data.decode(errors="replace").split("\n"))
    number = re.compile(r"-?[1-9][0-9]{0,20}(\.[0-9]+)?(e-?[0-9]{1,2})?")
    return [[float(cell) if number.fullmatch(cell) else cell for cell in row] for row in csv.reader(lines)]


@target
def price_list(user, rng):
    path = user.save(one_damaged(originals.PRICES, rng)) / "prices.csv"
    return user.command("import", "prices", "small", path, "--apply")


@target
def past_sales(user, rng):
    name, data = one_of(originals.SALES, rng)
    # New numbers, since orders that came before are skipped.
    data = data.replace(b"\n1", b"\n%d" % rng.randrange(10**6))
    return user.command("import", "orders", "small", user.save({name: data}) / name)


@target
def xcsp(user, rng):
    return user.imports(user.save(one_damaged(originals.XCSP, rng)) / "model.xml")


@target
def opendb(user, rng):
    return user.imports(user.save(one_damaged(originals.OPENDB, rng)))


@target
def rating_export(user, rng):
    name, data = one_of(originals.EXPORTS, rng)
    data = rng.choice([data, data, zipped({name: data}), flipped(zipped({name: data}), rng)])
    user.save({name: data})
    reply = user.ask("POST", "/me/movies/uploads?user=fan", files={"file": (name, data)})
    user.ask("GET", "/me/movies?user=fan").raise_for_status()
    user.ask("POST", "/recommend/movies?user=fan").raise_for_status()
    return reply.is_success


@target
def movielens(user, rng):
    taken = user.command("import", "movies", user.save(one_damaged(rng.choice(originals.MOVIELENS), rng)))
    user.context.changes.poll()
    user.ask("POST", "/recommend/movies").raise_for_status()
    return taken


@target
def opml(user, rng):
    path = user.save(one_damaged(originals.OPML, rng)) / "feeds.opml"
    reader = {"user": rng.random()}
    reply = user.ask("POST", "/news/opml", params=reader, content=path.read_bytes())
    ElementTree.fromstring(user.ask("GET", "/news/opml", params=reader).content)
    return reply.is_success


@target
def feed(user, rng):
    name, user.feed = one_of(originals.FEEDS, rng)
    user.save({name: user.feed})
    reader = {"user": rng.random()}
    reply = user.ask(
        "POST", "/news/feeds", params=reader, json={"url": f"https://news.example/{rng.random()}"}
    )
    for article in user.ask("GET", "/news/articles", params=reader).raise_for_status().json()["items"][:2]:
        user.ask("GET", f"/news/articles/{article['id']}", params=reader).raise_for_status()
    return reply.is_success


@target
def peer_message(user, rng):
    """Damaged before it is signed, as by a peer with a fault."""
    invitation = Invitation.read(user.ask("POST", "/admin/news/invitations").json()["invitation"])
    peer = Identity(Signer(b"p" * 32), "https://peer.example", "Peer")
    join = peer.letter(invitation.key, new_token(), Join(token=invitation.token))
    user.ask("POST", INBOX_PATH, content=join).raise_for_status()
    article = damaged(originals.SHARED_ARTICLE, rng).decode(errors="replace")
    user.save({"article": article.encode()})
    payload = f'{{"card": {peer.signer.sign(peer.card()).model_dump_json()}, "article": {article}}}'
    like = peer.signer.sign(type("Like", (), {"model_dump_json": lambda _: payload})())
    reply = user.ask(
        "POST", INBOX_PATH, content=peer.letter(invitation.key, new_token(), Recommend(like=like, ttl=1))
    )
    user.ask("GET", "/recommend/news?user=reader").raise_for_status()
    return reply.is_success


@target
def news_corpus(user, rng):
    name, data = one_of(originals.CORPORA, rng)
    packed = gzip.compress(data, mtime=0)
    path = user.save({name: rng.choice([data, data, data, packed, flipped(packed, rng)])}) / name
    small = "--users 4 --days 2 --sources 2 --topics 2 --interests 1 --min-articles 1 --jobs 1 --json"
    return user.command("evaluate", "news", path, *small.split())


@target
def backup(user, rng):
    sound = user.data_dir / "sound.backup"
    assert sound.exists() or user.command("backup", sound)
    data = sound.read_bytes()
    given = rng.choice([data, flipped(data, rng), flipped(data, rng), data[: rng.randrange(len(data))]])
    path = user.save({"backup": given}) / "backup"
    taken = user.command("restore", path, "--replace", data_dir=user.data_dir / "restored")
    assert taken == (given == data)
    return taken


def _hang(*_):
    raise Hang


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_taken_or_refused(user, name, tmp_path):
    outcomes, faults = Counter(), {}
    signal.signal(signal.SIGPROF, _hang)
    for round_ in range(10 * ROUNDS):
        if round_ >= ROUNDS and (outcomes[True] or faults):
            break
        signal.setitimer(signal.ITIMER_PROF, HANG_CPU_SECONDS)
        try:
            outcomes[TARGETS[name](user, random.Random(f"{name} {SEED} {round_}"))] += 1
        except (Exception, Hang) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kept = shutil.copytree(user.folder, tmp_path / str(round_))
            faults.setdefault((place.filename, place.lineno), f"{kept}\n{traceback.format_exc(-4)[-1500:]}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {outcomes[True]} taken, {outcomes[False]} refused")
    if faults:
        pytest.fail("\n".join(faults.values()), pytrace=False)
    assert outcomes[True], "nothing got past the first checks"
