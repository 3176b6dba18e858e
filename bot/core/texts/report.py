"""The words of the report, in each language."""

from collections.abc import Mapping

from bot.core.call import CallState


class ReportWords:
    """The English wording, which also defines what a translation must have."""

    language = "en"

    # In the chat
    not_allowed = "Only admins and viewers can have a report."
    usage = "Write /report for the last 30 days, /report 7d for other days, or /report 2030-01 for a month."
    being_made = "I am still making your last report. Ask again once it is here."
    on_server = "On the server, this writes the file: countersign report {flags} report.html"
    too_large = "The report's file is too large to send here, at {size:,} MB."
    not_sent = "I couldn't send the report's file."
    given_up = "I couldn't make the report."
    summary_line = "{name}: {figures}"
    summary_more = "And {count:,} more, in the file."

    # Headings
    title = "Audit report"
    period = "From {since} until {until} ({zone})"
    trail_start = "the start of the trail"
    trail_end = "now"
    by_outcome = "By outcome"
    by_rule = "By rule"
    by_requester = "By requester"
    by_approver = "By approver"
    limits = "Room left under each limit"
    time_to_decide = "Time to decide"
    open_unknowns = "Open unknown outcomes"
    changes = "Changes of the policy"
    every_call = "Every call"
    evidence = "How to check this report"
    last_hash = "The chain's last hash"

    # Columns
    calls = "Calls"
    amount = "Amount"
    asked = "Asked for"
    approved = "Approved"
    done = "Done"
    time = "Time"
    call = "Call"
    outcome = "Outcome"
    rule = "Rule"
    requester = "Requester"
    approver = "Approver"
    decided_by = "Decided by"
    limit = "Limit"
    used = "Used"
    left = "Left"

    # Figures
    outcomes: Mapping[CallState, str] = {
        CallState.WAITING: "Waiting",
        CallState.READY: "About to run",
        CallState.RUNNING: "Running",
        CallState.DONE: "Done",
        CallState.FAILED: "Failed",
        CallState.DENIED: "Denied",
        CallState.EXPIRED: "Expired",
        CallState.WITHDRAWN: "Withdrawn",
        CallState.UNKNOWN: "Unknown",
    }
    nothing = "None."
    no_rule = "No rule"
    no_amount = "{count:,} with no amount"
    done_of = "{done:,} of {asked:,} done"
    calls_chart = "Calls by {unit}"
    money_chart = "{currency} by {unit}"
    day = "day"
    month = "month"
    median = "Median"
    waits = "Median {median}, nine in ten within {nine_in_ten}, longest {longest}."
    under = "Under {time}"
    between = "{least} to {most}"
    longer = "Longer"
    seconds = "{count} s"
    minutes = "{count} min"
    hours = "{count} h"
    days = "{count} d"
    limit_terms = "{most} in {window}"
    limit_room = "{left} left of {most} in {window}"
    limit_more = "Totals with more room, not shown: {count:,}"
    past_limit = "Past the limit: {names}"
    denials = "Denied: {count:,}"
    no_card = "No approval needed"
    refused = "Refused by the policy"
    denied_by = "Denied by {person}"
    granted_by = "Under a grant from {person}"
    edited_by = "Edited by {person}, in place of {request}"
    resolved_by = "Outcome checked by {person}"
    withheld = "It needs only its requester, so its arguments are left out."
    policy_changed = "Policy {digest} came into force."
    group_changed = "The group {group}, which holds {roles}, changed. Joined: {joined}. Left: {left}."
    person_left = "{account} was deactivated, and lost every role."
    person_returned = "{account} is active again."
    more_lines = "Changed lines that are not shown: {count:,}"
    restored = "The store was restored from a backup. What happened after that was made is missing."

    # Notes
    as_of_now = "As it stands at {time}, whatever the period."
    approvers_note = "A call counts for each person who approved it or gave its grant."
    waits_note = "From a request to its last approval or its denial."
    method = (
        "Made at {time}, from the audit trail up to entry {entry}. A call belongs to the period in which it was asked "
        "for. Amounts in different currencies are never added together. The first command checks that the trail is "
        "unchanged up to this hash. The second lists these calls with their whole arguments and results."
    )


class ChineseReportWords(ReportWords):
    language = "zh"

    not_allowed = "只有管理员和查看者可以获取报告。"
    usage = "发送 /report 查看最近 30 天，/report 7d 指定天数，或 /report 2030-01 指定月份。"
    being_made = "你的上一份报告还在生成。收到后再请求。"
    on_server = "在服务器上运行此命令可生成该文件：countersign report {flags} report.html"
    too_large = "报告文件有 {size:,} MB，太大，无法在这里发送。"
    not_sent = "报告文件未能发送。"
    given_up = "报告未能生成。"
    summary_line = "{name}：{figures}"
    summary_more = "另有 {count:,} 项，见文件。"

    title = "审计报告"
    period = "从 {since} 到 {until}（{zone}）"
    trail_start = "记录开始"
    trail_end = "现在"
    by_outcome = "按结果"
    by_rule = "按规则"
    by_requester = "按发起人"
    by_approver = "按审批人"
    limits = "各限额的剩余额度"
    time_to_decide = "审批用时"
    open_unknowns = "待核实的未知结果"
    changes = "策略变更"
    every_call = "全部调用"
    evidence = "如何核验本报告"
    last_hash = "哈希链的最后一个哈希"

    calls = "调用"
    amount = "金额"
    asked = "已发起"
    approved = "已批准"
    done = "已完成"
    time = "时间"
    call = "调用"
    outcome = "结果"
    rule = "规则"
    requester = "发起人"
    approver = "审批人"
    decided_by = "决定人"
    limit = "限额"
    used = "已用"
    left = "剩余"

    outcomes: Mapping[CallState, str] = {
        CallState.WAITING: "等待审批",
        CallState.READY: "即将执行",
        CallState.RUNNING: "正在执行",
        CallState.DONE: "已完成",
        CallState.FAILED: "失败",
        CallState.DENIED: "已拒绝",
        CallState.EXPIRED: "已过期",
        CallState.WITHDRAWN: "已撤回",
        CallState.UNKNOWN: "未知",
    }
    nothing = "无。"
    no_rule = "无规则"
    no_amount = "另有 {count:,} 次无金额"
    done_of = "共 {asked:,} 次，完成 {done:,} 次"
    calls_chart = "每{unit}调用次数"
    money_chart = "每{unit} {currency} 金额"
    day = "日"
    month = "月"
    median = "中位数"
    waits = "中位数 {median}，九成不超过 {nine_in_ten}，最长 {longest}。"
    under = "不到 {time}"
    between = "{least}到 {most}"
    longer = "更久"
    seconds = "{count} 秒"
    minutes = "{count} 分钟"
    hours = "{count} 小时"
    days = "{count} 天"
    limit_terms = "每 {window} {most}"
    limit_room = "剩余 {left}，限额为每 {window} {most}"
    limit_more = "另有 {count:,} 项剩余更多，未列出"
    past_limit = "超出限额：{names}"
    denials = "拒绝：{count:,}"
    no_card = "无需审批"
    refused = "被策略拒绝"
    denied_by = "由 {person} 拒绝"
    granted_by = "依据 {person} 给出的授权"
    edited_by = "由 {person} 修改，取代 {request}"
    resolved_by = "结果由 {person} 核实"
    withheld = "只需发起人本人确认，因此不列出参数。"
    policy_changed = "策略 {digest} 生效。"
    group_changed = "持有角色 {roles} 的用户组 {group} 有变动。加入：{joined}。离开：{left}。"
    person_left = "{account} 已被停用，失去所有角色。"
    person_returned = "{account} 已重新启用。"
    more_lines = "另有 {count:,} 行变更未列出"
    restored = "存储已从备份恢复。备份之后发生的事没有记录。"

    as_of_now = "截至 {time} 的状态，与所选期间无关。"
    approvers_note = "一次调用计入每位批准它或为它给出授权的人。"
    waits_note = "从发起请求到最后一次批准或被拒绝。"
    method = (
        "生成于 {time}，依据审计记录至第 {entry} 条。调用按发起时间归入期间。不同货币的金额从不相加。"
        "第一条命令核验记录到此哈希为止未被改动。第二条命令列出这些调用及其完整的参数和结果。"
    )


def report_words(language: str) -> ReportWords:
    return ChineseReportWords() if language == "zh" else ReportWords()
