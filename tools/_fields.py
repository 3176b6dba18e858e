"""Argument types that several tools share. Their limits stay out of the schema, which every request pays for."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints, WithJsonSchema


def _currency_code(text: str) -> str:
    code = text.strip().upper()
    if not (len(code) == 3 and code.isascii() and code.isalpha()):
        raise ValueError("use a three-letter currency code, such as USD")
    return "CNY" if code == "RMB" else code


ShownAsText = WithJsonSchema({"type": "string"})
Currency = Annotated[str, AfterValidator(_currency_code)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), ShownAsText]
OptionalPhrase = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500), ShownAsText]
