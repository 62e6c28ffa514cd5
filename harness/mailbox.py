"""A mail server on loopback that keeps what it is sent."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from harness.server import free_port


class Mailbox:
    def __init__(self):
        self.messages, self.answer = [], "250 OK"
        self._controller = Controller(self, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
        self.settings = {
            "smtp_host": "127.0.0.1",
            "smtp_port": self._controller.port,
            "smtp_security": "none",
            "smtp_from": "News <news@pickwell.example>",
        }

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        if self.answer.startswith("250"):
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.answer

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
