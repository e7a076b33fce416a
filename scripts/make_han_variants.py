"""Writes the table that folds Traditional Chinese characters to Simplified ones.

    pip install opencc
    python scripts/make_han_variants.py > engine/hindlog/text/han_variants.txt

The table is part of the index's definition: after changing it, raise `INDEX_VERSION`.
"""

import sys
import unicodedata

import opencc

HAN = [chr(code) for code in range(sys.maxunicode) if "CJK UNIFIED" in unicodedata.name(chr(code), "")]


def conversions(name: str) -> dict[str, str]:
    convert = opencc.OpenCC(name).convert
    return {han: plain for han in HAN if (plain := convert(han)) != han and len(plain) == 1}


if __name__ == "__main__":
    standard = conversions("t2s")
    simplified = set(standard.values())
    regional = conversions("hk2s") | conversions("tw2s")
    table = {han: plain for han, plain in regional.items() if han not in simplified} | standard
    table = {han: table.get(plain, plain) for han, plain in sorted(table.items())}
    print("# Derived from the character tables of OpenCC (Apache-2.0): see NOTICE.")
    print("".join(table))
    print("".join(table.values()))
