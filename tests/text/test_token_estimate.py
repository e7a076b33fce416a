import pytest

from hindlog.text.token_estimate import estimate_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("a", 1),
        ("word" * 100, 100),
        ("数据库" * 100, 275),
        ("word" * 100 + "数据库" * 100, 375),
        ("\ud800", 1),
    ],
)
def test_chinese_counts_for_more_than_english(text, tokens):
    assert estimate_tokens(text) == tokens
