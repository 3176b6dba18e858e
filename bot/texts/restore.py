"""What people are told after a restore, in each language."""

from typing import NamedTuple


class RestoreWords(NamedTuple):
    to_chat: str
    to_admin: str
    call: str
    unknown_time: str


_BY_LANGUAGE = {
    "en": RestoreWords(
        to_chat="I was restored from a backup made at {time}, and remember nothing after it. I was in the middle of "
        "something here, and will not take it up again. If you are still waiting for an answer, ask again.",
        to_admin="I was restored from a backup made at {time}. The audit trail has nothing from then until now, and no "
        "earlier approval card works any more. Access that was revoked since then is back: check /revoke.",
        call="the bot was restored from a backup, and it may have been decided or run since",
        unknown_time="an unknown time",
    ),
    "zh": RestoreWords(
        to_chat="我已从备份（时间：{time}）恢复，不记得此后的内容。这里当时有未完成的事项，我不会继续处理。"
        "如果你仍在等待答复，请重新提问。",
        to_admin="我已从备份（时间：{time}）恢复。审计记录缺少从那时到现在的内容，之前的审批卡片均已失效。"
        "此后撤销的访问权限已恢复，请用 /revoke 检查。",
        call="机器人已从备份恢复，此请求在备份之后可能已被处理或执行",
        unknown_time="未知",
    ),
}


def restore_words(language: str) -> RestoreWords:
    return _BY_LANGUAGE.get(language, _BY_LANGUAGE["en"])
