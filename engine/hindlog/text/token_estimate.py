"""The one estimate of a text's tokens. It is no model's tokenizer, so always label it as an estimate."""


def estimate_tokens(text: str) -> int:
    """A quarter of a token for each character, and a third for each further byte that it takes in UTF-8.

    That is four ASCII characters to a token, and 0.92 tokens to a Chinese character, for which common
    tokenizers need between 0.75 and 1.15.
    """
    further_bytes = 0 if text.isascii() else len(text.encode("utf-8", "surrogatepass")) - len(text)
    return (3 * len(text) + 4 * further_bytes + 11) // 12
