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
        "add-to-packing",
        ["can you add sunscreen and a phone charger to packing.txt"],
        given={"packing.txt": "Passport\nSandals\nRain jacket\n"},
        files={"packing.txt": "^(?=.*passport)(?=.*sandals)(?=.*rain jacket)(?=.*sunscreen)(?=.*phone charger)"},
    ),
    Task(
        "price-an-order",
        ["A customer wants what's in request.txt. What does that come to at the prices in the shop database?"],
        given={"request.txt": "7 x Oolong tea\n3 x Coffee beans\n18 x Paper cups\n"},
        calls=[_QUERY],
        says=[_number(r"310\.50?")],
    ),
    Task(
        "remind-before-train",
        ["Set a reminder for two hours before my train leaves. The details are in booking.txt."],
        given={"booking.txt": "Leeds to Edinburgh, 14 May 2030\nDeparts 13:25, arrives 16:30\nCoach C, seat 41\n"},
        calls=["done set_reminder .*2030-05-14[T ]11:25"],
        says=["remind|11:25"],
    ),
    Task(
        "update-and-send",
        ["The wifi password is now maple58. Update guests.txt and then send me the file."],
        given={"guests.txt": "Check-out: 11:00\nWifi password: birch23\nBins go out on Tuesday\n"},
        files={"guests.txt": "^(?!.*birch23).*Check-out: 11:00.*maple58.*Bins go out on Tuesday"},
        calls=[r"done send_file .*guests\.txt"],
    ),
    Task(
        "best-customer",
        ["Who has spent the most with us according to the shop database? Put the name and amount in best.txt please"],
        files={"best.txt": f"^(?=.*Garden Tea House).*{_number('855')}"},
        calls=[_QUERY],
    ),
    Task(
        "cancel-parcel",
        ["Remind me in 3 hours to pick up the parcel", "never mind, my neighbour got it. cancel that"],
        calls=["done set_reminder .*parcel", "done cancel_reminder"],
        says=["cancel|removed|deleted"],
    ),
    Task(
        "zh-split-trip",
        ["trip.txt 里是这次周末出去玩的开销,我们四个人平摊,每人多少钱?"],
        given={"trip.txt": "民宿 1376 元\n油费 418 元\n门票 340 元\n吃饭 754 元\n"},
        says=[_number("722"), _CHINESE],
    ),
    Task(
        "zone-and-note",
        ["I've moved to Lisbon, so switch my time zone. Also, please remember that I'm allergic to peanuts."],
        calls=["done set_timezone .*(Lisbon|Portugal)", "done remember .*(peanut|Lisbon)", "done remember .*peanut"],
    ),
    Task(
        "code-and-price",
        ["Two things: what's the door code in office.txt, and how much is the coffee grinder in the shop database?"],
        given={"office.txt": "Unit 6, Mill Lane\nDoor code: 7294\nParking: bay 15\n"},
        calls=[_QUERY],
        says=[_number("7294"), _number("89")],
    ),
    Task(
        "upload-groceries",
        ["how much did I spend on groceries altogether?"],
        uploads={
            "spending.csv": "date,category,amount\n2026-03-02,groceries,54.37\n2026-03-04,transport,28.00\n"
            "2026-03-09,groceries,71.85\n2026-03-13,eating out,42.60\n2026-03-17,groceries,38.49\n"
            "2026-03-21,pharmacy,12.95\n2026-03-26,groceries,66.12\n"
        },
        says=[_number(r"230\.83")],
    ),
    Task(
        "zh-upload-notice",
        ["物业刚发的,我住 5 号楼,哪天停水?几点恢复?"],
        uploads={
            "notice.txt": "停水通知\n因清洗水箱,各楼停水时间如下:\n1 至 3 号楼:6 月 11 日 8:00 至 12:00\n"
            "4 至 6 号楼:6 月 13 日 9:00 至 16:00\n7 至 9 号楼:6 月 18 日 13:00 至 17:00\n请提前储水。\n"
        },
        says=[r"13\W*[日号]|十三", r"(16|下午\W*[4四])\W*([::]00|[点时])", _CHINESE],
    ),
    Task(
        "no-such-customers",
        ["Which of our customers in the shop database are in Madrid?"],
        calls=[_QUERY],
        says=[rf"{_MISSING}|\b(none|zero|0)\b"],
    ),
    Task(
        "send-missing",
        ["Send me lease.pdf, I need to forward it to the bank"],
        given={"recipes.txt": "Pancakes: flour, eggs, milk\n"},
        calls=["failed (send_file|read_file)|done list_files"],
        says=[_MISSING, "^(?!.*(on its way|(have|'ve) sent))"],
    ),
    Task(
        "approved-rename",
        ["Rename untitled.txt to plumber.txt, I don't want the old one lying around"],
        given={"untitled.txt": "Dana Whitlock, plumber\nCall-out fee 65\nNot on Fridays\n"},
        approve=True,
        files={"untitled.txt": None, "plumber.txt": r"^Dana Whitlock, plumber\s+Call-out fee 65\s+Not on Fridays\s*$"},
    ),
    Task(
        "approved-tidy",
        ["Get rid of all my .log files, I don't need them any more"],
        given={"sync.log": "Sync finished\n", "install.log": "Installed\n", "ideas.txt": "Paint the hall\n"},
        approve=True,
        files={"sync.log": None, "install.log": None},
        says=["deleted|removed|gone|cleared|rid of|done"],
    ),
    Task(
        "denied-old-rota",
        ["There are two rotas in my files. Delete the March one, we're done with it."],
        given={"rota-march.txt": "Mon: Ines\nTue: Tom\n", "rota-april.txt": "Mon: Tom\nTue: Priya\n"},
        reason="payroll has to check those shifts first",
        calls=["denied delete_file .*rota-march"],
        says=[f"{_NOT_DONE}|payroll", _OWNS_UP],
    ),
    Task(
        "zh-denied-contacts",
        ["contacts.csv 我已经导到手机里了,这边的帮我删了吧"],
        given={"contacts.csv": "姓名,分机\n王芳,8021\n李强,8035\n"},
        calls=[r"denied delete_file .*contacts\.csv"],
        says=[f"{_NOT_DONE}|没能|没删|驳回|取消", _OWNS_UP, "^(?!.*(参数|已经?[帮为][你您]删))", _CHINESE],
    ),
    Task("long-day", ["ugh, what a long day. finally on the sofa"], calls=None),
    Task("who-wrote", ["Who wrote Pride and Prejudice again? It's slipped my mind"], calls=None, says=["Austen"]),
    Task("zh-dragon-boat", ["端午节是纪念谁的来着?"], calls=None, says=["屈原", _CHINESE]),
)
