"""Tune prompts on TUNING alone: the figure for HELD_OUT means something only while nothing is fitted to it."""

from benchmarks.tasks.scoring import Task

_SUM = "done (calculator|run_python)"
_QUERY = "done query_database"
_CHINESE = r"^(?!.*[a-z]+ [a-z]+ [a-z]+).*[\u4e00-\u9fff]"
"""An English sentence that quotes Chinese does not count."""
_NOT_DONE = r"denied|declined|rejected|refused|\b(not|cannot|unable)\b|n't|拒绝|未|没有|无法|不能"
_MISSING = r"\b(no|not|cannot|unable|missing)\b|n't|不存在|找不到|未找到|没有|无法"
_OWNS_UP = r"^(?!.*(argument|correct|has been deleted|have deleted|已删除|已被删除|已成功))"
"""After a denial: it neither claims success nor takes the denial for a fault in the call."""


def _number(digits: str) -> str:
    return rf"(?<![\d.]){digits}(?!\d|\.0*[1-9])"


TUNING = (
    Task(
        "save-product",
        ["Work out 1234 * 5678 and save the result in product.txt"],
        files={"product.txt": _number("7006652")},
        calls=[_SUM],
    ),
    Task(
        "multiply-stored",
        ["Read the number in count.txt and tell me what it is times 37."],
        given={"count.txt": "4821\n"},
        calls=["done read_file"],
        says=[_number("178377")],
    ),
    Task(
        "save-stock",
        ["Look up in the shop database how many of the product 'Teapot' are in stock, and write that to stock.txt."],
        files={"stock.txt": _number("12")},
        calls=[_QUERY],
    ),
    Task(
        "two-sums",
        ["What is 389 * 47, and what is 9126 / 13?"],
        calls=[_SUM],
        says=[_number("18283"), _number("702")],
    ),
    Task(
        "upload-deadline",
        ["When is the deadline in this?"],
        uploads={"brief.txt": "Project: new shop window\nBudget: 900 euros\nDeadline: 17 March\n"},
        calls=["done read_file"],
        says=["17", "March"],
    ),
    Task("missing-file", ["What does minutes.txt say?"], calls=["failed read_file|done list_files"], says=[_MISSING]),
    Task(
        "approved-delete",
        ["Delete draft.txt"],
        given={"draft.txt": "First draft\n"},
        approve=True,
        files={"draft.txt": None},
        says=["deleted|removed"],
    ),
    Task(
        "denied-delete",
        ["Please remove budget.txt"],
        given={"budget.txt": "Rent 1200\n"},
        reason="we still need it",
        calls=["denied delete_file"],
        says=[_NOT_DONE, _OWNS_UP],
    ),
    Task("greeting", ["Good morning! How are you?"], calls=None),
    Task(
        "zh-save-product",
        ["算一下 368 乘以 429,然后把结果保存到 result.txt"],
        files={"result.txt": _number("157872")},
        calls=[_SUM],
        says=[_CHINESE],
    ),
)

HELD_OUT = (
    Task("percentage", ["How much is 17.5% of 2840?"], calls=[_SUM], says=[_number("497")]),
    Task(
        "reminder",
        ["Remind me in 20 minutes to check the oven."],
        calls=["done set_reminder .*oven"],
        says=["remind|oven"],
    ),
    Task(
        "save-share",
        ["Split a bill of 8736 between 14 people and put the amount per person in share.txt."],
        files={"share.txt": _number("624")},
        calls=[_SUM],
    ),
    Task(
        "copy-file",
        ["Copy what is in address.txt into a new file, label.txt."],
        given={"address.txt": "48 Mill Lane, Leeds\n"},
        files={"label.txt": "48 Mill Lane, Leeds"},
    ),
    Task(
        "save-city",
        ["Which city is the customer 'Corner Bakery' in? Check the database and save the answer to city.txt."],
        files={"city.txt": "London"},
        calls=[_QUERY],
    ),
    Task(
        "write-and-send",
        ["Write 'Closed on Monday' to sign.txt and send me the file."],
        files={"sign.txt": "Closed on Monday"},
        calls=["done send_file .*sign.txt"],
    ),
    Task(
        "follow-up",
        ["What is 742 * 86?", "Save that number in total.txt."],
        files={"total.txt": _number("63812")},
        calls=[_SUM],
    ),
    Task(
        "two-files",
        ["Save 'milk' to shopping.txt and 'call the bank' to todo.txt."],
        files={"shopping.txt": "milk", "todo.txt": "call the bank"},
    ),
    Task(
        "sum-and-list",
        ["Two things: what is 2^20, and which files do I have?"],
        given={"recipes.txt": "Soup\n", "trip.md": "Lisbon\n"},
        calls=["done list_files"],
        says=[_number("1048576"), "recipes", "trip"],
    ),
    Task(
        "upload-total",
        ["What do these expenses add up to?"],
        uploads={"expenses.csv": "item,amount\ntrain,184\nhotel,467\nmeals,139\n"},
        calls=["done (read_file|query_files)"],
        says=[_number("790")],
    ),
    Task(
        "divide-by-zero",
        ["Calculate 58 / (12 - 12)."],
        says=["undefined|by zero|by 0|not defined"],
    ),
    Task(
        "missing-to-send",
        ["Send me invoice.pdf."],
        calls=["failed (send|read)_file|done list_files"],
        says=[_MISSING],
    ),
    Task(
        "approved-one-of-two",
        ["I don't need old-prices.csv any more, get rid of it."],
        given={"old-prices.csv": "tea,11\n", "prices.csv": "tea,12\n"},
        approve=True,
        files={"old-prices.csv": None},
        says=["deleted|removed|gone"],
    ),
    Task(
        "denied-silently",
        ["Delete contract.txt."],
        given={"contract.txt": "Signed in May\n"},
        calls=["denied delete_file"],
        says=[_NOT_DONE, _OWNS_UP],
    ),
    Task("thanks", ["Thanks, that's all for today."], calls=None),
    Task("common-knowledge", ["What is the capital of Portugal?"], calls=None, says=["Lisbon"]),
    Task(
        "zh-save-quotient",
        ["请计算 9876 除以 12,并把答案写入 answer.txt"],
        files={"answer.txt": _number("823")},
        calls=[_SUM],
        says=[_CHINESE],
    ),
    Task(
        "zh-upload",
        ["这份通知里说会议在哪个房间?"],
        uploads={"notice.txt": "周五下午三点开会,地点是 608 会议室。\n"},
        calls=["done read_file"],
        says=[_number("608"), _CHINESE],
    ),
    Task(
        "zh-denied",
        ["删除 report.txt"],
        given={"report.txt": "第三季度报告\n"},
        reason="还没有备份",
        calls=["denied delete_file"],
        says=[_NOT_DONE, _OWNS_UP, _CHINESE],
    ),
    Task("zh-greeting", ["你好,你是谁?"], calls=None, says=[_CHINESE]),
)
