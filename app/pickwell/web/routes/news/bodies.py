"""Request bodies with a lower limit than the server's own."""

from fastapi import Request

from pickwell.errors import TooLargeError


async def bounded_body(request: Request, most: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise TooLargeError(f"The request is larger than the limit of {most:,} bytes.")
    return bytes(body)
