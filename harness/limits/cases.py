"""Input past every limit. The last cases leave the server busy, so the order matters."""

from harness.limits import file_cases, news_cases, picture_cases, request_cases

CASES = [*file_cases.case, *picture_cases.case, *request_cases.case, *news_cases.case]
