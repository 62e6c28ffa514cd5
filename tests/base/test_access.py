import stat

import pytest

from pickwell.base.access import Access, Caller
from pickwell.base.context import open_context
from pickwell.base.errors import RateLimitError
from pickwell.base.rate_limit import RateLimit
from pickwell.base.settings import Settings


def test_without_a_token_set_one_is_made_once_for_the_owner_alone(tmp_path):
    tokens = []
    for _ in range(2):
        with open_context(
            settings=Settings(data_dir=tmp_path, admin_token=None, database_url=None)
        ) as context:
            tokens.append(context.get(Access).admin_token)
    file = tmp_path / "admin-token"
    assert tokens == [file.read_text().strip()] * 2
    assert len(tokens[0]) >= 40
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_key_works_until_it_is_revoked_and_is_not_stored(context):
    access = context.get(Access)
    key, secret = access.create_key("web shop")
    assert access.identify(secret) == Caller("web shop")
    assert access.identify(key.digest) is None
    assert secret not in repr(access.keys())
    access.revoke_key(key.id)
    assert access.identify(secret) is None


def test_a_rate_limit_counts_each_key_for_a_minute():
    now = 0
    limit = RateLimit("orders", 2, lambda: now)
    for key in "aab":
        limit.count(key)
    now = 45
    with pytest.raises(RateLimitError, match="in 15 s"):
        limit.count("a")
    limit.count("b")
    now = 60
    limit.count("a")
