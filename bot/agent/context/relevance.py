"""How well tools match a text, by the words that they share, in English and Chinese."""

import math
import re
from collections.abc import Sequence

from bot.llm.schemas import once_per_tool
from tools._host import ToolSpec

_WORD = re.compile(r"[\u3400-\u9fff]+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z\u3400-\u9fff]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STEM_LENGTH = 7
_FILLER = re.compile(
    r"an?|the|i|me|my|we|you|your|it|its|this|that|is|are|be|do|does|can|of|to|in|on|at|by|for|from|with|as|and|or"
    r"|if|not|what|how|please|show|tell|give|get"
)
# People rarely use a description's own words, and most descriptions are English whatever the chat's language.
_HINTS = {
    re.compile(pattern, re.IGNORECASE): words
    for pattern, words in {
        r"\d\s*[-+*/×÷^x%]\s*[\d(]|\d (times|plus|minus|divided|percent)|\d%|sqrt|算|乘|除以|等于": "calculate math",
        r"\b(rain|snow|sunny|windy|forecast|umbrella)|天气|下雨|下雪": "weather",
        r"\b(temperature|(warm|cold|cool|hott?)(er|est)?)\b|气温|温度|冷|热|暖": "weather",
        r"\b(usd|eur|euro|dollar|yen|yuan)s?\b|汇率|美元|欧元|日元|人民币": "currency exchange rate",
        r"\b(news|google|latest|look up)\b|搜|新闻": "search web",
        r"https?://|网页|网址|链接": "fetch url page",
        r"\.(txt|md|csv|json|pdf|docx|xls[xbm]?|ods)\b|文件|文档|表格": "file read",
        r"\bsave\b|保存|写入": "write file",
        r"\b(remove|erase)\b|删": "delete",
        r"\bremind|提醒|闹钟": "reminder",
        r"\b(every|daily|weekly|monthly|hourly)\b|每[天日周月个]|定时|定期": "schedule reminder",
        r"\b(today|date|clock)\b|几点|时间|日期|时区": "time zone",
        r"\be-?mail|邮件|邮箱": "email",
        r"\b(pay|wire)\b|转账|付款|汇款": "pay transfer money",
        r"\b(sql|orders?|customers?)\b|数据库|订单|客户": "database query",
        r"\b(nearby|restaurants?|caf[eé]s?)\b|附近|餐厅|地点": "places",
        r"\b(script|code)\b|代码|脚本|运行": "run python code",
        r"记住|记得|笔记": "remember note",
        "发送|发给": "send",
        "列出|有哪些": "list",
        "取消": "cancel",
    }.items()
}


def scores(tools: Sequence[ToolSpec], text: str) -> list[float]:
    """How well each tool matches the text.

    A shared word counts for more the fewer tools have it, and double in a tool's name.
    """
    hinted = " ".join(words for pattern, words in _HINTS.items() if pattern.search(text))
    asked = _terms(f"{text} {hinted}")
    weights = [_weights(tool) for tool in tools]
    totals = [0.0] * len(tools)
    having: dict[str, list[int]] = {}
    for place, weight in enumerate(weights):
        for term in asked.intersection(weight):
            having.setdefault(term, []).append(place)
    # Sorted, so that rounding cannot differ between processes.
    for term, places in sorted(having.items()):
        # A number in a question is usually an argument, and seldom part of a tool's name.
        rarity = math.log(1 + len(tools) / len(places)) / (4 if term.isdecimal() else 1)
        for place in places:
            totals[place] += rarity * weights[place][term]
    return totals


@once_per_tool
def _weights(tool: ToolSpec) -> dict[str, float]:
    arguments = " ".join(tool.parameters.get("properties", ()))
    return (
        dict.fromkeys(_terms(arguments), 0.5)
        | dict.fromkeys(_terms(tool.description), 1.0)
        | dict.fromkeys(_terms(tool.name), 2.0)
    )


def _terms(text: str) -> set[str]:
    terms = set()
    for word in map(str.lower, _WORD.findall(text)):
        if "\u3400" <= word[0] <= "\u9fff":
            # Chinese has no spaces, and most of its words are two characters long.
            terms |= {word[i : i + 2] for i in range(max(1, len(word) - 1))}
        elif not _FILLER.fullmatch(word):
            terms.add(_ENDING.sub("", word)[:_STEM_LENGTH])
    return terms
