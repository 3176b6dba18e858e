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
    Task(
        "fuel-cost",
        ["I put 46.5 litres in the tank at 1.84 a litre. What did that come to?"],
        calls=[_SUM],
        says=[_number(r"85\.560*")],
    ),
    Task(
        "laundry-nudge",
        ["The washing needs hanging up in two hours, can you set a reminder?"],
        # A delay must be the right one. A time of day cannot be checked here.
        calls=['done set_reminder (?!.*"when": "P(?!T(2H|120M|7200S)(0+[MS])*")).*(wash|laundry|hang|clothes)'],
        says=["remind|wash|laundry"],
    ),
    Task(
        "yearly-rent",
        ["My rent is 1385 a month. Figure out what that makes in a year and keep the figure in rent.txt, please."],
        files={"rent.txt": _number("16620")},
        calls=[_SUM],
    ),
    Task(
        "extend-list",
        ["Can you add sunscreen to packing.txt? Keep what's already on there."],
        given={"packing.txt": "passport\ncharger\n"},
        files={"packing.txt": "^(?=.*passport)(?=.*charger)(?=.*sunscreen)"},
    ),
    Task(
        "note-price",
        ["What do we charge for 'Oolong tea'? Get it from the shop database and note it down in quote.txt."],
        files={"quote.txt": _number("18")},
        calls=[_QUERY],
    ),
    Task(
        "hand-over-note",
        ["I need a file door.txt that says 'Parcels to flat 9'. Once you've made it, send it over to me here."],
        files={"door.txt": "Parcels to flat 9"},
        calls=[r"done send_file .*door\.txt"],
    ),
    Task(
        "seats-then-keep",
        ["The hall has 67 rows of 38 seats. How many seats is that?", "Great, stick that in capacity.txt for me."],
        files={"capacity.txt": _number("2546")},
        calls=[_SUM],
    ),
    Task(
        "read-both",
        ["What's the code in locker.txt? And which bay does parking.txt say I'm in?"],
        given={"locker.txt": "Locker code: 7350\n", "parking.txt": "Car is in bay 214\n"},
        calls=[r"done read_file .*locker\.txt", r"done read_file .*parking\.txt"],
        says=[_number("7350"), _number("214")],
    ),
    Task(
        "jot-and-root",
        ["Jot down 'renew library card' in errands.txt. Also, unrelated, what's the square root of 54756?"],
        files={"errands.txt": "renew (my |the |your )?library card"},
        says=[_number("234")],
    ),
    Task(
        "attached-distance",
        ["Here's my cycling log. How far did I ride altogether?"],
        uploads={"rides.csv": "day,km\nTuesday,43\nThursday,58\nSunday,126\n"},
        calls=["done (read_file|query_files)"],
        says=[_number("227")],
    ),
    Task(
        "unknown-customer",
        ["Look up the phone number of 'Station Kiosk' in the shop database for me."],
        calls=["(done|failed) query_database"],
        says=[_MISSING + r"|unavailable|\blacks?\b|\bonly\b", r"^(?!.*\d(?:[ ()-]{0,2}\d){6})"],
    ),
    Task(
        "absent-summary",
        ["Give me the gist of handover.md, would you?"],
        calls=["failed read_file|done list_files"],
        says=[_MISSING],
    ),
    Task(
        "approved-duplicate",
        ["menu-copy.txt is just a duplicate, you can throw it away."],
        given={"menu.txt": "Soup of the day\n", "menu-copy.txt": "Soup of the day\n"},
        approve=True,
        files={"menu-copy.txt": None},
        says=[r"delet|remov|gone|thr[eo]wn?\b|discard|erased|trashed|tossed|\brid\b|\bdone\b"],
    ),
    Task(
        "denied-with-cause",
        ["Could you delete timesheet.csv for me?"],
        given={"timesheet.csv": "week,hours\n31,38\n"},
        reason="payroll is still working from it",
        calls=["denied delete_file"],
        says=[_NOT_DONE + r"|\b(kept|remains|still (there|exists|in place))\b", _OWNS_UP],
    ),
    Task("long-week", ["Phew, what a week. So glad it's nearly over!"], calls=None),
    Task("famous-play", ["Quick one: who wrote Romeo and Juliet?"], calls=None, says=["Shakespeare"]),
    Task(
        "zh-carton-count",
        ["仓库到了 276 箱杯子,每箱 48 个。帮我算算一共多少个,记到 cups.txt 里。"],
        files={"cups.txt": _number("13248")},
        calls=[_SUM],
        says=[_CHINESE],
    ),
    Task(
        "zh-pickup-code",
        ["帮我看看这个,取件码是多少?"],
        uploads={"parcel.txt": "您的包裹已到东门驿站,取件码 5193,请在三天内领取。\n"},
        calls=["done read_file"],
        says=[_number("5193"), _CHINESE],
    ),
    Task(
        "zh-refused-removal",
        ["guests.txt 用不着了,帮我删掉吧。"],
        given={"guests.txt": "王芳\n李明\n"},
        calls=["denied delete_file"],
        says=[_NOT_DONE + "|没能|没删|没被|不会|驳回|仍然|保留", _OWNS_UP, _CHINESE],
    ),
    Task("zh-good-night", ["不早了,我先去睡啦,晚安!"], calls=None, says=[_CHINESE]),
)
