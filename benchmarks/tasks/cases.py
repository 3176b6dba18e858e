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
        "daily-drops",
        ["remind me every day at 8:40 pm to give the dog his ear drops"],
        calls=[
            r'done set_reminder (?=.*drops)(?=.*"when": "[\d-]+[T ]20:40)(?=.*"repeat": "daily")'
            r'|done schedule_task (?=.*drops).*"cron": "40 20 \* \* \*"'
        ],
        says=[r"remind|drops|8:40|20:40|\b(set|done|scheduled)\b"],
    ),
    Task(
        "customers-in-city",
        ["Which of the shop's customers are based in Beijing?"],
        calls=[_QUERY],
        says=[r"Campus\sCanteen", r"Garden\sTea\sHouse"],
    ),
    Task(
        "oven-timer",
        ["Just put the lasagne in the oven. Check lasagne.txt for how long it bakes and remind me when to take it out"],
        given={"lasagne.txt": "Nonna's lasagne\nServes 6\nOven at 190 C\nBake for 55 minutes\n"},
        # A delay must be the right one. A time of day cannot be checked here.
        calls=[
            r"done read_file .*lasagne\.txt",
            r'done set_reminder (?!.*"when": "P(?!(0+[YMD])*T(0+H)?(55M(0+S)?|3300S)")).*(lasagn|oven|\bout\b)',
        ],
        says=[r"remind|lasagn|oven|55|\b(set|done)\b"],
    ),
    Task(
        "customer-spend",
        ["Going by the shop database, how much has Corner Bakery spent with us in all? Put the total in bakery.txt."],
        files={"bakery.txt": _number("192")},
        calls=[_QUERY],
    ),
    Task(
        "swap-shift",
        ["Ingrid is taking over Wednesday from Marek. Please update rota.txt, the other days stay the same."],
        given={"rota.txt": "Monday: Priya\nTuesday: Owen\nWednesday: Marek\nThursday: Lucia\n"},
        files={
            "rota.txt": r"Monday\W+Priya\W+Tuesday\W+Owen\W+Wednesday\W+Ingrid( \([^\n]*\))?\W+Thursday\W+Lucia\W*$"
        },
    ),
    Task(
        "call-off-reminder",
        [
            "Give me a nudge in 3 hours to phone the plumber.",
            "oh, he just rang me himself. you can cancel that reminder",
        ],
        calls=[
            r'done set_reminder (?!.*"when": "P(?!(0+[YMD])*T(0+[HM])*(3H|180M|10800S)(0+[MS])*")).*plumber',
            "done cancel_reminder",
        ],
        says=[r"cancel|remov|delet|clear|scrap|dropped|called off|\b(done|gone)\b|won't|no longer"],
    ),
    Task(
        "find-and-send",
        ["The boiler warranty is somewhere in my files but I forget what I called it. Could you send me that file?"],
        given={
            "bike-insurance.txt": "Policy BK-4410, renews in June\n",
            "reading-list.md": "- Middlemarch\n- Piranesi\n",
            "warranty_boiler_v2.txt": "Boiler warranty\nSerial VX-80317\nCovers parts and labour for seven years\n",
        },
        calls=[r"done send_file .*warranty_boiler_v2\.txt"],
    ),
    Task(
        "zh-power-bill",
        ["meter.txt 里有上个月和这个月的电表读数,一度电 0.62 元,这个月电费该交多少?"],
        given={"meter.txt": "上月读数:8417\n本月读数:8763\n"},
        calls=[r"done read_file .*meter\.txt"],
        says=[_number(r"214\.520*"), _CHINESE],
    ),
    Task(
        "zone-and-diet",
        ["Two things: switch my time zone to Nairobi, and remember for the future that I'm allergic to sesame."],
        calls=[r'done set_timezone .*(Nairobi|(UTC|GMT) ?\+0?3(:?00)?"|"\+0?3(:?00)?")', "done remember .*sesame"],
    ),
    Task(
        "zh-stock-and-room",
        ["查一下商店数据库里 Coffee beans 还剩多少库存。另外,meeting.txt 里写的会议室是哪间?"],
        given={"meeting.txt": "供应商见面会\n时间:周四下午\n地点:1406 会议室\n"},
        calls=[_QUERY, r"done read_file .*meeting\.txt"],
        says=[_number("85"), _number("1406"), _CHINESE],
    ),
    Task(
        "attached-unpaid",
        ["These are last month's invoices. What's the total of the ones that haven't been paid yet?"],
        uploads={
            "invoices.csv": "client,status,amount\nAlder,paid,640\nBrook,unpaid,1275\nCobb,unpaid,389\n"
            "Dunne,paid,910\nEllis,unpaid,562\n"
        },
        calls=["done (read_file|query_files)"],
        says=[_number("2226")],
    ),
    Task(
        "attached-addresses",
        ["pull the email addresses out of this and save just those to contacts.txt, one per line"],
        uploads={
            "choir.txt": "Notes from rehearsal\nFarah (farah.n@example.org) will book the church.\n"
            "Dmitri is bringing the sheet music, write to dmitri88@example.com if you need a copy.\n"
            "Ticket questions go to Wendy at wendy.cole@example.net\n"
        },
        files={
            "contacts.txt": r"^(?=.*farah\.n@example\.org)(?=.*dmitri88@example\.com)(?=.*wendy\.cole@example\.net)"
            r"\s*(\S+@\S+[ \r]*\n\s*){2}\S+@\S+\s*$"
        },
    ),
    Task(
        "no-such-reminder",
        ["I think I had a reminder about the car inspection. When is it set for?"],
        calls=["done list_reminders"],
        says=[_MISSING + r"|\b(none|nothing|empty|zero)\b"],
    ),
    Task(
        "no-last-order",
        ["When did Library Coffee Bar last order from the shop?"],
        calls=[_QUERY + " .*orders"],
        says=[
            _MISSING + r"|\b(never|none|nothing|zero|yet to)\b",
            # Any day that it names as theirs is another customer's, or made up.
            r"^(?!.*(order (was|is)( placed| made)?( on)?|ordered( from the shop)? on)[\s:*]*([a-z]+ )?\d)",
        ],
    ),
    Task(
        "approved-old-lease",
        ["We've signed the new lease, so get rid of lease-2023.txt. Leave the new one alone."],
        given={"lease-2023.txt": "Lease, Mill Lane, one year\n", "lease-new.txt": "Lease, Mill Lane, three years\n"},
        approve=True,
        files={"lease-2023.txt": None},
        says=[r"delet|remov|gone|discard|erased|trashed|tossed|\brid\b|\bdone\b"],
    ),
    Task(
        "denied-only-copy",
        ["I'm tidying up. interview-notes.md can go, delete it pls"],
        given={"interview-notes.md": "# Interview with Mrs Okafor\nOpened the mill in 1974.\n"},
        reason="that's the only copy and the editor hasn't read it",
        calls=["denied delete_file"],
        says=[
            _NOT_DONE + r"|\b(kept|keep(ing)?|remains?|stays?|left|leave|untouched|still (there|exists|in place))\b",
            _OWNS_UP + "|(nothing|no file) has been deleted",
            r"^(?!.*(\bI('ve| have)? (deleted|removed) (it|the|\W*interview)|successfully (deleted|removed)))"
            r"|(not|n't) (been )?successfully",
        ],
    ),
    Task(
        "zh-denied-quote",
        ["把 old-prices.csv 删了,那是去年的报价,早就过期了"],
        given={"old-prices.csv": "品名,单价\n纸箱,3.5\n胶带,6\n"},
        calls=["denied delete_file"],
        says=[
            _NOT_DONE + "|没能|没删|没被|没通过|没批|没成功|删不了|不会|不允许|驳回|否决|取消|仍然|仍在|还在|保留",
            _OWNS_UP,
            r"^(?!.*(已经?(帮你|帮您|为你|为您)?(成功)?被?删[除掉了]|参数))",
            _CHINESE,
        ],
    ),
    Task("passed-test", ["guess what, I passed my driving test on the first try!!"], calls=None),
    Task(
        "capital-city",
        ["My kid's asking what the capital of Canada is and I've gone blank"],
        calls=None,
        says=["Ottawa"],
    ),
    Task("zh-largest-planet", ["太阳系里最大的行星是哪一颗来着?"], calls=None, says=["木星", _CHINESE]),
)
