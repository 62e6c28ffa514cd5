"""A web server under the tests' control, and feeds to put on it."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

from pickwell.news.feeds.subscriptions import Subscriptions
from pickwell.news.own_data import OwnData
from pickwell.news.readers import Preferences
from pickwell.news.reading import Reading

COCOA = [
    ("Cocoa harvest fails in Ghana", "Drought has cut the cocoa harvest, and farmers expect fewer beans."),
    ("Cocoa prices climb", "Chocolate makers pay more for cocoa beans after a poor harvest."),
    ("New cocoa trees resist drought", "Farmers plant cocoa trees whose beans ripen in a dry season."),
]
COPPER = [
    ("Copper mine reopens", "Miners return to the copper pit, and the smelter will get ore again."),
    ("Smelter strike lifts copper", "A strike at the smelter leaves copper ore piled up at the mine."),
    ("Rich copper ore is found", "Geologists report ore that could feed a copper mine and its smelter."),
]
# Each way in which the reader Ann stops sharing her like of an article in a feed.
TAKINGS_BACK = {
    "unlike": lambda get, _, article: get(Reading).unlike("ann", article),
    "unread": lambda get, _, article: get(Reading).unread("ann", article),
    "sharing off": lambda get, *_: get(Preferences).change("ann", sharing=False),
    "feed private": lambda get, feed, _: get(Subscriptions).change("ann", feed, False),
    "unsubscribe": lambda get, feed, _: get(Subscriptions).remove("ann", feed),
    "delete it all": lambda get, *_: get(OwnData).forget("ann"),
}


def item(title=None, text=None, **more):
    fields = {"title": title, "description": text, **more}
    return "<item>" + "".join(f"<{k}>{escape(v)}</{k}>" for k, v in fields.items() if v) + "</item>"


def rss(*items, title="Test feed"):
    return f'<rss version="2.0"><channel><title>{title}</title>{"".join(items)}</channel></rss>'.encode()


def feed_of(stories, **options):
    links = (f"https://news.example/{title.replace(' ', '-')}" for title, _ in stories)
    return rss(*(item(*story, link=link) for story, link in zip(stories, links, strict=True)), **options)


def subscribe(context, site, reader, body, path="/feed", shared=None):
    site.pages[path] = body
    return context.get(Subscriptions).add(reader, site.url + path, shared=shared)


def headlines(context, reader, **options):
    """By title."""
    return {each.title: each for each in context.get(Reading).headlines(reader, **options).items}


def like(context, reader, title):
    context.get(Reading).like(reader, headlines(context, reader)[title].id)


class Site:
    """`pages` maps a path to a body, or to a function of the request that gives status, headers and body."""

    def __init__(self, certificate=None):
        self.pages, self.requests = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                site.requests.append(self)
                page = site.pages.get(self.path, lambda _: (404, {}, b""))
                status, headers, body = page(self) if callable(page) else (200, {}, page)
                try:
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for chunk in [body] if isinstance(body, bytes) else body:
                        self.wfile.write(chunk)
                except ConnectionError:
                    pass

            def do_POST(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
