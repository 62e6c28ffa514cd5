"""Starting, and the routes and pages whose work does not depend on the data."""


def measure(meter):
    if meter.scale:
        return
    meter.command("--help")
    with meter.serve(
        "first start, compiling and seeding", variables={"NUMBA_CACHE_DIR": meter.scratch / "numba"}
    ):
        pass
    with meter.serve("later start") as visit:
        for route in ("GET /health", "GET /health/live", "GET /metrics"):
            visit.route(route)
        visit.time("GET /openapi.json", lambda _: visit.client.get("/openapi.json").raise_for_status())
        visit.pages(("/docs", "/docs", ".opblock"))
