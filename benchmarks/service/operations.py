"""Starting, and the routes and pages whose work does not depend on the data."""

HOST_SITE = "https://shop.example"


def measure(meter):
    if meter.scale:
        return
    meter.command("--help")
    with meter.serve(
        "first start, compiling and seeding", variables={"NUMBA_CACHE_DIR": meter.scratch / "numba"}
    ):
        pass
    with meter.serve("later start", allowed_origins=HOST_SITE) as visit:
        for route in (
            *("GET /health", "GET /health/live", "GET /metrics"),
            *("PATCH /admin/shop", "GET /admin/shop", "PUT /admin/seller", "GET /admin/seller"),
        ):
            visit.route(route)
        for path in ("/openapi.json", "/theme/0b6e4f.css"):
            visit.time(f"GET {path}", lambda _, path=path: visit.client.get(path).raise_for_status())
        visit.pages(
            ("/docs", "/docs", ".opblock"),
            ("/, embedded", f"/?embed={HOST_SITE}", "#page[data-pending=false]"),
            ("/admin#shop", "/admin#shop", "#view .columns"),
            ("/admin#orders/seller", "/admin#orders/seller", "[name=terms]"),
            admin=True,
        )
