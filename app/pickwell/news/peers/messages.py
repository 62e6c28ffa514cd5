"""What servers say to each other, and how it is signed. docs/news-agents.md describes the protocol."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated, Literal, Self, TypeVar

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from pickwell.base.errors import SHOWN_CHARACTERS, InvalidInputError, UnauthorizedError
from pickwell.base.faults import invalid_in_words
from pickwell.news.agents.library import LEADING_CHARACTERS
from pickwell.news.feeds.addresses import web_address
from pickwell.news.feeds.markup import one_line

INBOX_PATH = "/news/peers/inbox"
INVITATION_PREFIX = "pickwell1_"


def _address(text: str) -> str:
    if (url := web_address(text)) is None:
        raise ValueError("not an http or https address")
    return url


def _encoded(data: bytes) -> str:
    return urlsafe_b64encode(data).decode()


# The last character before the padding has spare bits, which must be zero: one key, one spelling.
Key = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9_-]{42}[AEIMQUYcgkosw048]=$", description="Ed25519, in URL-safe base64.")
]
Token = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Address = Annotated[str, AfterValidator(_address)]
Line = Annotated[str, Field(max_length=2_000), AfterValidator(one_line)]
Name = Annotated[str, Field(max_length=300), AfterValidator(one_line)]
UnixTime = Annotated[float, Field(ge=0, le=2**36)]
Statement = TypeVar("Statement", bound=BaseModel)


def _signed_bytes(kind: type[BaseModel], payload: str) -> bytes:
    """The kind is signed too, so that no statement can pass for another."""
    return f"pickwell/1 {kind.__name__}\n{payload}".encode()


def parsed(kind: type[Statement], data: str | bytes) -> Statement:
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))[:SHOWN_CHARACTERS] or "body"
        raise InvalidInputError(invalid_in_words(fault), field=field) from None


class Signed(BaseModel):
    key: Key
    payload: str = Field(description="The statement, as JSON.")
    signature: str = Field(max_length=88)

    def open(self, kind: type[Statement]) -> Statement:
        try:
            key = Ed25519PublicKey.from_public_bytes(urlsafe_b64decode(self.key))
            key.verify(urlsafe_b64decode(self.signature), _signed_bytes(kind, self.payload))
        except (InvalidSignature, ValueError):
            raise UnauthorizedError("The signature does not match.") from None
        return parsed(kind, self.payload)


class Signer:
    def __init__(self, private_key: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(private_key)
        self.key = _encoded(self._private.public_key().public_bytes_raw())

    def sign(self, statement: BaseModel) -> Signed:
        payload = statement.model_dump_json()
        signature = self._private.sign(_signed_bytes(type(statement), payload))
        return Signed(key=self.key, payload=payload, signature=_encoded(signature))


class Card(BaseModel):
    """Who a server is. It travels with the server's likes, and whoever shows it may call on the server."""

    url: Address
    name: Name
    issued: UnixTime


class SharedArticle(BaseModel):
    url: Address | None
    title: Line = Field(min_length=1)
    text: str = Field(max_length=LEADING_CHARACTERS)
    source: Line
    published: AwareDatetime
    sample: bool = False


class Like(BaseModel):
    """Signed by the server where it was liked, and passed on unchanged."""

    card: Signed
    article: SharedArticle


class Join(BaseModel):
    kind: Literal["join"] = "join"
    token: Token


class Recommend(BaseModel):
    kind: Literal["recommend"] = "recommend"
    like: Signed
    ttl: int = Field(ge=0, le=100)


class LikedToo(BaseModel):
    """Feedback to the peer that brought an article."""

    kind: Literal["liked_too"] = "liked_too"
    url_key: Token | None
    lead_key: Token | None


Body = Annotated[Join | Recommend | LikedToo, Field(discriminator="kind")]


class Letter(BaseModel):
    """One hop. A retry has the same nonce and a newly issued card."""

    to: Key
    nonce: Token
    sender: Card
    introduction: Signed | None = None
    body: Body


class Invitation(BaseModel):
    url: Address
    name: Name
    key: Key
    token: Token

    def __str__(self) -> str:
        return INVITATION_PREFIX + _encoded(self.model_dump_json().encode()).rstrip("=")

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            # Mail programs break long lines.
            return cls.model_validate_json(
                urlsafe_b64decode("".join(text.split()).removeprefix(INVITATION_PREFIX) + "==")
            )
        except ValueError:
            raise InvalidInputError("This is not a whole Pickwell invitation.", field="invitation") from None
