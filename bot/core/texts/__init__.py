"""The bot's own words to people. What it tells the model is in English, beside the code that says it."""

from bot.core.texts.chinese import Chinese
from bot.core.texts.english import English

__all__ = ["English", "choose_language", "words"]

_BY_LANGUAGE = {"en": English(), "zh": Chinese()}


def words(language: str) -> English:
    return _BY_LANGUAGE.get(language, _BY_LANGUAGE["en"])


def choose_language(setting: str, locale: str) -> str:
    wanted = locale[:2].lower() if setting == "auto" else setting
    return wanted if wanted in _BY_LANGUAGE else "en"
