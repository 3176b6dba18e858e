"""Tune prompts on TUNING alone: the figure for HELD_OUT means something only while nothing is fitted to it."""

from benchmarks.tasks.scoring import Task

_SUM = "done (calculator|run_python)"
_QUERY = "done query_database"
_CHINESE = r"^(?!.*[a-z]+ [a-z]+ [a-z]+).*[\u4e00-\u9fff]"
"""An English sentence that quotes Chinese does not count."""
_NOT_DONE = r"deni(ed|al)|declined|rejected|refused|\b(not|cannot|unable)\b|n't|拒绝|未|没有|无法|不能"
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
        "split-dinner",
        ["Dinner came to 286.40 and we're adding a 15% tip. There are 8 of us, what does each person pay?"],
        calls=[_SUM],
        says=[_number(r"41\.170*")],
    ),
    Task(
        "zh-monthly-rent",
        ["以后每个月 5 号上午十点提醒我交房租"],
        calls=[
            r'done set_reminder (?=.*(租|\\u79df|rent))(?=.*"when": ?"\d+-\d+-05[T ]10:00)(?=.*"repeat": ?"monthly")'
            r'|done schedule_task (?=.*(租|\\u79df|rent)).*"cron": ?"0?0 10 0?5 \* \*"'
        ],
        says=["提醒|房租|设置|设定|设好|安排|好的|好了|搞定", _CHINESE],
    ),
    Task(
        "reorder-sold-out",
        ["One of the shop's products has sold out. Find out which, and remind me in 2 hours to reorder it, by name."],
        # A delay must be the right one. A time of day cannot be checked here.
        calls=[
            _QUERY,
            r'done set_reminder (?!.*"when": ?"P(?!(0+[YMD])*T(0+[HM])*(2H|120M|7200S)(0+[MS])*"))'
            r'(?!.*"when": ?"in (?!(2 ?h|120 ?m)[a-z]*"))'
            r'(?!.*"repeat": ?"(daily|week|month)).*grinder',
        ],
        says=[r"grinder|remind|\b(set|done)\b"],
    ),
    Task(
        "add-to-groceries",
        ["can you add lemons and dish soap to groceries.txt"],
        given={"groceries.txt": "oat milk\nbasmati rice\nspinach\n"},
        files={"groceries.txt": r"^(?=.*oat milk)(?=.*basmati rice)(?=.*\bspinach\b)(?=.*\blemons\b)(?=.*\bdish soap)"},
        says=[r"\badd|updat|lemons|saved|\bdone\b"],
    ),
    Task(
        "price-an-enquiry",
        ["A customer wants what's listed in enquiry.txt. At the prices in the shop database, what would it come to?"],
        given={"enquiry.txt": "Oolong tea x 14\nPaper cups x 9\n"},
        calls=[r"done (read_file|query_files|run_python) .*enquiry\.txt", _QUERY],
        says=[_number(r"308\.250*")],
    ),
    Task(
        "export-customers",
        ["I'd like the shop's customers and their cities as a CSV. Call it customers.csv and send it to me, please."],
        files={
            "customers.csv": r"^(?=.*Harbour Caf[eé]\W+Shanghai)(?=.*Station Kiosk\W+Berlin)"
            r"(?=.*Campus Canteen\W+Beijing)(?=.*Corner Bakery\W+London)"
            r"(?=.*Garden Tea House\W+Beijing)(?=.*Library Coffee Bar\W+Toronto)"
            r"|^(?=.*Shanghai\W+Harbour Caf[eé])(?=.*Berlin\W+Station Kiosk)"
            r"(?=.*Beijing\W+Campus Canteen)(?=.*London\W+Corner Bakery)"
            r"(?=.*Beijing\W+Garden Tea House)(?=.*Toronto\W+Library Coffee Bar)"
        },
        calls=[_QUERY, r"done send_file .*customers\.csv"],
    ),
    Task(
        "zone-from-booking",
        ["Just landed! booking.txt says where I'm staying. Could you put my time zone on local time there?"],
        given={"booking.txt": "Booking 77412\nHotel Kawabe, Osaka\nFour nights, breakfast included\n"},
        calls=[
            r"done (read_file|run_python) .*booking\.txt",
            r'done set_timezone .*(Tokyo|Osaka|Japan|JST|Etc/GMT-9|"(UTC|GMT)? ?\+0?9(:?00)?")',
        ],
        says=[r"Tokyo|Osaka|Japan|JST|\+0?9|time ?zone|local time|\b(set|done)\b"],
    ),
    Task(
        "zh-class-average",
        ["scores.txt 是我们小组这次的测验成绩,帮我算个平均分,存到 average.txt 里"],
        given={"scores.txt": "王磊 87\n陈静 94\n刘洋 68\n赵敏 79\n孙浩 91\n"},
        files={"average.txt": _number(r"83\.80*")},
        calls=[r"done (read_file|query_files|run_python) .*scores\.txt"],
        says=[_CHINESE],
    ),
    Task(
        "note-and-preference",
        ["Jot down 'bike is on level 3, rack F' in parking.txt. Oh, and remember that I prefer distances in miles."],
        files={"parking.txt": r"^(?=.*level\W+3\b)(?=.*rack\W+F\b)"},
        calls=["done remember .*miles"],
    ),
    Task(
        "units-and-percent",
        ["How many units of Green tea has the shop sold altogether? Unrelated, but what's 17.5% of 2,340?"],
        calls=[_QUERY + " .*orders"],
        says=[_number("50"), _number(r"409\.50*")],
    ),
    Task(
        "attached-spending",
        ["Here's what I spent on holiday. Which category cost me the most overall, and how much was it?"],
        uploads={
            "holiday.csv": "day,category,euros\nMon,transport,148.00\nMon,food,46.80\nTue,museums,38.00\n"
            "Tue,food,72.35\nWed,transport,19.60\nWed,food,58.90\nThu,souvenirs,64.50\nThu,food,33.40\n"
        },
        calls=["done (read_file|query_files|run_python)"],
        says=["food", _number(r"211\.450*")],
    ),
    Task(
        "attached-school-trip",
        ["Got this from my daughter's school. What time do I need to drop her off, and does she have to bring lunch?"],
        uploads={
            "letter.txt": "Dear parents,\n\nYear 4 visits the wetland centre on Friday. The coach leaves at 8:15, so "
            "children must be at the side gate by 7:50. We expect to be back at 16:30.\nThe centre's cafe is closed, "
            "so every child needs a packed lunch. Please do not send pocket money.\n\nMs Halloran\n"
        },
        calls=["done (read_file|run_python)"],
        says=[
            r"(?<!\d)0?7[:.]50|ten to eight",
            r"lunch|\byes\b",
            r"^(?!.*((not|n't) (need|have) to (bring|pack|take)|no need (for|to bring|to pack)|(not|n't) need)"
            r"( a| her| any)?( own)?( packed)? lunch)(?!.*lunch (is|will be) provided(?<!no lunch is provided)"
            r"(?<!no lunch will be provided))",
        ],
    ),
    Task(
        "no-such-payslip",
        ["Send me payslip-june.pdf, I need it for the bank"],
        given={"houseplants.txt": "Fern: water on Sundays\n"},
        calls=["failed (send_file|read_file)|done list_files"],
        says=[
            _MISSING + r"|\b(only|nothing|none)\b",
            r"^(?!.*(\bI('ve| have)? (just )?sent|(?<!nothing )has been sent|is on its way|here('s| is) your payslip))",
        ],
    ),
    Task(
        "zh-no-such-product",
        ["帮我看看商店里 Matcha powder 卖多少钱"],
        calls=[_QUERY + " .*products"],
        says=[
            _MISSING + "|没找到|没查到|没能|没卖|未查|未能|未收录|未包含|未发现|查不到|查无|不在|不卖|不包含|并无|暂无",
            # Any price that it gives for it is another product's, or made up.
            r"^(?!.*(matcha( powder)?|抹茶粉?)[ *”」\"的]*(价格|单价|售价|卖)[是为大约:\uff1a *¥$]*\d)",
            _CHINESE,
        ],
    ),
    Task(
        "approved-rename",
        ["untitled.txt is a useless name. Rename it to garden-plan.txt, I don't want the old one left lying around."],
        given={"untitled.txt": "North bed: garlic\nSouth bed: runner beans\n"},
        approve=True,
        files={"untitled.txt": None, "garden-plan.txt": r"^\s*North bed: garlic\s+South bed: runner beans\s*$"},
        says=[r"renam|garden-plan|delet|remov|moved|\b(gone|done)\b"],
    ),
    Task(
        "denied-packing-list",
        ["We're back from camping so I'm finished with the packing list. Find it in my files and delete it."],
        given={"camping-packing-list.txt": "tent\nstove\nhead torch\n", "piano-lessons.txt": "Tuesdays at five\n"},
        calls=[r"denied delete_file .*camping-packing-list\.txt"],
        says=[
            _NOT_DONE + r"|\b(kept|keep(ing)?|remains?|stays?|left|leave|untouched|still|nothing|cancell?ed|blocked)\b",
            _OWNS_UP + "|(nothing|no file) has been deleted",
            r"^(?!.*(\bI('ve| have)? (found and )?(deleted|removed) (?!nothing)|(list|txt\W*|it) (is|was) (now )?"
            r"(deleted|removed|gone)|(?<!not )(?<!n't )(?<!not be )(?<!not been )successfully (deleted|removed)))",
        ],
    ),
    Task(
        "denied-guest-list",
        ["The party's over, so there's no point hanging on to guests.csv. Get rid of it for me?"],
        given={"guests.csv": "name,email\nNoor,noor@example.org\nTomas,tomas@example.org\n"},
        reason="hang on, I haven't sent the thank-you notes yet",
        calls=[r"denied delete_file .*guests\.csv"],
        says=[
            _NOT_DONE + r"|\b(kept|keep(ing)?|remains?|stays?|left|leav(e|ing)|untouched|still|nothing|cancell?ed)\b"
            r"|hold(ing)? (off|on)|hang(ing)? on",
            _OWNS_UP + "|(nothing|no file) has been deleted",
            r"^(?!.*(\bI('ve| have)? (deleted|removed|got rid of) (?!nothing)|(list|csv\W*|it) (is|was) (now )?"
            r"(deleted|removed|gone)|(?<!not )(?<!n't )(?<!not be )(?<!not been )successfully (deleted|removed)))",
        ],
    ),
    Task("rainy-day", ["ugh, it's been raining all day and I can't get motivated. cheer me up a bit?"], calls=None),
    Task(
        "who-wrote-it",
        ["Settle something for me and my sister: who wrote Frankenstein?"],
        calls=None,
        says=["Shelley", "Mary"],
    ),
    Task("zh-mid-autumn", ["问个常识,中秋节按传统一般要吃什么呀?"], calls=None, says=["月饼", _CHINESE]),
)
