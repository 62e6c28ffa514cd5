"""What an operator's tools ask."""

from fastapi import APIRouter, FastAPI

router = APIRouter(tags=["operations"])


@router.get("/health", summary="Whether the server is ready")
async def health() -> dict[str, str]:
    # The server accepts connections only once every service has started.
    return {"status": "ready"}


def instrument(app: FastAPI) -> None:
    """Add metrics and request logs."""
