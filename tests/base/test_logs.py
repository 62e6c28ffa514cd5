import json
import logging

from pickwell.base.logs import JsonFormatter


def test_a_line_has_its_fields_and_no_credentials_from_addresses():
    error = OSError("GET https://feeds.example/rss?key=s3cret&x=1 failed")
    record = logging.makeLogRecord(
        {
            "msg": "Cannot reach %s\nnext line",
            "args": ("postgresql://shop:p@ss@db/shop",),
            "exc_info": (OSError, error, None),
            "product": "pc",
        }
    )
    text = JsonFormatter().format(record)
    line = json.loads(text)
    assert "\n" not in text
    assert (line["message"], line["product"]) == ("Cannot reach postgresql://***@db/shop\nnext line", "pc")
    assert line["exception"] == "OSError: GET https://feeds.example/rss?***&*** failed"
