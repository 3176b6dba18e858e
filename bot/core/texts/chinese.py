"""The wording in Simplified Chinese."""

from collections.abc import Mapping

from bot.core.texts.english import English


class Chinese(English):
    # Commands
    commands: Mapping[str, str] = {
        "ask": "提问",
        "use": "指定调用工具：/use <工具名或 any> <请求>",
        "stop": "停止正在为你处理的事",
        "reset": "开始新的对话",
        "pending": "查看等待审批的请求",
        "report": "管理员和查看者：汇总审计记录",
        "grants": "查看你可以撤销的临时授权",
        "tools": "列出我的工具",
        "notes": "查看或删除我记住的关于你的事",
        "usage": "查看今天用掉的 token 和费用",
        "model": "查看或切换本聊天的模型",
        "forget": "清除本聊天的记录、文件和提醒；在私聊中还会清除你的笔记",
        "revoke": "管理员：收回已批准的使用权限",
        "reload": "管理员：重新读取策略文件",
        "help": "显示本帮助",
    }
    greeting = "有问题尽管问。我会在需要时使用工具，有风险的操作要等管理员批准。"
    commands_after_ask = "在这里请写成 /ask reset。消息列中不能用斜杠命令，请提及我并写 stop 或 reset。"
    unknown_command = "我不认识这个命令。/help 会列出所有命令。"
    empty_question = "请把问题写在命令或提及的后面。"
    use_usage = "请写 /use <工具名> <请求>，或 /use any <请求>。/tools 会列出所有工具。"
    stopped = "已停止。"
    nothing_to_stop = "你没有正在处理的事。"
    still_running = "此操作已经开始，将继续执行到结束：{title}"
    was_reset = "已开始新的对话。"
    forgotten = "已清除本聊天的记录、文件和提醒。审批的审计记录会保留。"
    thread_forgotten = "已清除本话题的记录、文件和提醒。审批的审计记录会保留。"
    stopped_by_other = "{person} 已停止你在 {place} 提出的请求。如仍需要，请重新提出。"
    request_withdrawn = "已撤回你的请求 {request}：{title}"
    forget_alone = "/forget 会清除整个聊天（包括文件），因此后面不能带任何内容。"
    threads_apart = "每个消息列都是独立的聊天：请在那里提及我并写同一个词。"
    admins_only = "在这里只有管理员可以这样做。"
    private_only = "请在私聊中使用这个命令。"
    usage = "你今天（UTC）已使用 {used:,} 个 token。"
    usage_of_budget = "你今天已使用 {used:,} 个 token，上限为 {budget:,}。每天 UTC 00:00 重新计算。"
    usage_cost = "费用：{cost}。"
    usage_everyone = "所有人"
    usage_others = "其他人"
    usage_line = "{whose}：{used:,} 个 token，费用{cost}"
    cost = "按标价约 {amount}（美元）"
    cost_in_part = "按标价约 {amount}（美元），不含价格未知的 {unpriced:,} 个 token"
    cost_unknown = "未知"
    no_price_for = "我没有 {models} 的价格。"
    one_model = "这里只有一个模型。管理员可以在 BOT_MODELS 中列出更多。"
    models = "本聊天正在使用 {model}。点按钮或写 /model <名称> 可在以下模型间切换：\n{models}"
    no_such_model = "列表中没有这个模型。"
    model_switched = "本聊天已改用 {model}。"
    needs_approval = "需要审批"
    needs_confirmation = "需要你确认"
    needs_approvals = "需要 {count} 人批准"
    may_need_approval = "是否审批取决于参数"
    tool_off = "未启用：需要 {setting}"
    tool_turned_off = "未启用：已列入 {setting}"
    server_down = "MCP 服务器 {server} 不可用"

    # Access
    stranger = "你还不能使用这个机器人。如需开通，请把你的 ID 告诉管理员：{account}"
    group_id = "本群的 ID 是 {room}"
    request_access = "申请使用"
    access_asked_before = "你已经申请过了。管理员仍可凭你的 ID 为你开通。"
    access_queue_full = "等待开通的人太多了，请稍后再试。"
    access_requested = "申请已发送。"
    access_granted = "{name} 现在可以使用这个机器人了。"
    nobody_granted = "没有通过申请开通的用户。BOT_ALLOWED 中的用户需在该设置中移除。"
    revoke = "收回"
    revoked = "已收回批准给 {account} 的使用权限。"
    access_suspended = "我已从备份恢复，你的访问权限暂停，需等待管理员确认。"
    confirm_access_list = (
        "备份时以下人员已通过申请获得访问权限。由于此后可能已被撤销，他们的权限现已暂停。"
        "请先用 /revoke 移除不应再有权限的人，再确认其余的人。\n\n{people}"
    )
    confirm_access = "确认权限"
    access_confirmed = "已恢复 {count} 人的访问权限。"
    nobody_to_confirm = "这份名单已过时。用 /revoke 查看仍被暂停的人。"
    too_many_messages = "你还有 {count} 条消息没有答复。在此之前我不再接收新消息，请届时重新发送其余的。"
    message_too_long = "这条消息超过了 {limit:,} 个字符，请作为文件发送。"

    # Turns
    failures: Mapping[str, str] = {
        "unavailable": "暂时连不上模型，请稍后再试。",
        "rejected": "模型服务商拒绝了请求，请管理员查看机器人的日志。",
        "no_quota": "模型服务商的账户额度已用完，请告知管理员。",
        "too_long": "内容超过了模型一次能读的长度。请缩短，或作为文件发送。",
        "tools_refused": "这个模型不能调用工具，请管理员把 BOT_TOOL_MODE 设为 auto。",
        "unusable": "模型没有给出可用的回答，请再试一次。",
        "over_budget": "你今天的 token 已用完。每天 UTC 00:00 重新计算。",
    }
    internal_error = "我这边出了问题，没能处理那条消息，请重新发送。"
    already_ran = "在此之前 {tools} 已经执行。再次请求会重复执行。"
    turn_id = "供管理员查询：countersign show {id}"
    thinking = "思考中…"
    step_limit = "调用 {count} 轮工具后我停下了。需要继续请告诉我。"
    done_in_silence = "已完成：{tools}。"
    cut_off = "模型的输出达到了长度上限，上面的回答不完整。"
    running = "正在执行 {tools}…"
    late_result = "{request}\n已获批准，并已完成：{result}"
    late_failure = "{request}\n已获批准，但执行失败，没有产生影响：{result}"
    unknown_outcome = "{request}\n我不知道它是否已经生效：{result}"
    unknown_to_check = "我不会重试。再次操作前请先核实。"
    unknown_to_resolve = "我不会重试。在审批人核实并在卡片上确认之前，请不要重复发起。用 /pending 可查看该卡片。"
    unknown_to_answer = "请核实它是否已生效，并在卡片上确认。用 /pending 可查看该卡片。"
    resolved_as_done = "{request}\n它确已生效，{person} 已核实。"
    resolved_as_failed = "{request}\n它没有生效，可以重新发起。{person} 已核实。"

    # Files
    unreadable = "无法读取 {name}：{reason}"
    unsupported = "我只能接收文字、文档、图片和语音。"
    too_large = "文件太大，无法下载。"
    download_failed = "下载失败，请重新发送。"
    no_transcription = "尚未设置语音转写（BOT_TRANSCRIBE_MODEL）。"
    transcription_failed = "语音转写失败。"
    file_not_sent = "无法发送 {name}。"
    not_posted = "无法在 {place} 发送，因此发到这里："
    reminder = "⏰ {text}"
    reminder_set = "已设置 {time} 的提醒：{text}"
    reminder_cancelled = "因 {person} 的一条消息，已取消 {time} 的提醒：{text}"
    task_cancelled = "因 {person} 的一条消息，已取消按 {time} 执行的任务：{text}"
    reminder_lapsed = "你已无权在 {place} 使用我，因此你的提醒或任务 {id} 已被删除。"
    reminder_repeats: Mapping[str, str] = {
        "none": "",
        "daily": " 起每天",
        "weekly": " 起每周",
        "weekdays": " 起每周一至周五",
        "monthly": " 起每月",
    }

    # Scheduled tasks
    task_set = "已安排任务 {id}，首次执行时间为 {time}。你可以让我列出或取消它。"
    task_run = "定时任务 {id}：{text}"
    task_paused = "⏸ 任务 {id} 已暂停，因为{reason}：{text}"
    task_failed = "最近 {count} 次执行都失败了"
    task_restored = "我已从备份恢复，它在备份之后可能已执行或被取消"
    resume = "恢复"
    task_resumed = "已恢复，下次执行时间为 {time}。"
    task_not_paused = "该任务没有暂停，或已被取消。"
    task_not_yours = "只有安排这个任务的人可以恢复它。"

    # Notes
    note_kept = "📝 我会在与你的私聊中记住：{text}\n用 /notes 可查看和删除你的笔记。"
    note = "📝 {id}：{text}"
    note_exposed = "📝 {id}：{text}\n这条是我读过外部文字之后写的，因此在用到它的聊天里，我执行操作会更谨慎。"
    no_notes = "我没有关于你的笔记。你可以让我记住一些事。"
    notes_usage = "/notes 会列出你的笔记，/notes delete <编号> 可删除一条。"
    delete = "删除"
    note_deleted = "笔记已删除。"
    no_such_note = "你没有这条笔记。"
    notes_erased = "已清除你的笔记。"

    # Approval cards
    titles: Mapping[str, str] = {
        "Transfer {amount} to {destination}": "向 {destination} 转账 {amount}",
        "Send the email {subject} to {to}": "向 {to} 发送邮件 {subject}",
        "Start the service {service} on {host}": "在 {host} 上启动服务 {service}",
        "Delete the file {path}": "删除文件 {path}",
        "Write the file {path}": "写入文件 {path}",
        "Schedule the task {task}": "安排定时任务 {task}",
        "Let {account} use this bot": "允许 {account} 使用本机器人",
    }
    approve = "批准"
    deny = "拒绝"
    cancel = "撤回"
    card_title = "请求 {request}：{tool}"
    card_asker = "发起人：{person}，来自 {place}"
    private_chat = "{platform} 私聊"
    card_message = "消息：{text}"
    card_message_above = "消息太长，卡片放不下，完整内容见上方。"
    card_arguments_above = "参数太长，卡片放不下，完整内容见上方。"
    card_part = "请求 {request}，第 {number} 部分，共 {total} 部分："
    card_part_end = "（第 {number} 部分结束）"
    card_waiting = "⏳ 等待审批（{count}/{needed}），{time} 过期。"
    card_votes = "已批准：{people}。"
    card_reply_to_deny = "如需附理由拒绝，请回复本卡片，以“拒绝”开头。"
    card_deny_in_thread = "如需附理由拒绝，请在本消息列中写“拒绝 {request}”和理由。"
    which_request = "你指的是哪个请求？请带上编号重写，例如“{word} {request} …”。\n{requests}"
    how_to_decide = "这条回复不算决定。请点卡片上的按钮，或回复“拒绝”并附上理由。"
    card_approved = "✅ {people} 已批准，{time}。"
    card_denied = "❌ {people} 已拒绝，{time}。"
    card_reason = "理由：{result}"
    card_expired = "⌛ 该请求已于 {time} 过期，未执行。"
    card_withdrawn = "↩️ {people} 已撤回，{time}，未执行。"
    card_lapsed = "↩️ 已于 {time} 撤回，未执行：{result}"
    card_erased = "请求 {request} 已结束，其聊天已被清除。详情见审计记录。"
    card_running = "正在执行…"
    card_done = "已完成：{result}"
    card_failed = "失败，没有产生影响：{result}"
    card_unknown = "⚠️ 结果未知：{result}"
    card_resolve = "它可能已经生效。请先核对目标系统的记录，再在下方确认。在此之前，它仍计入限额，重复的调用需要审批。"
    it_happened = "已发生"
    it_did_not = "未发生"
    card_happened = "已完成。结果曾不确定，{person} 已核实它确已发生。"
    card_did_not_happen = "失败，没有产生影响。结果曾不确定，{person} 已核实。"
    card_repeats_unknown = "⚠️ 这可能与结果未知的请求 {requests} 重复，请先核实。"
    card_total_in_doubt = "⚠️ 我已从备份恢复，以下限额的累计值可能偏小：{limits}"
    card_masked = "⚠️ 程序把部分内容当作机密隐藏了。规则没有看到这部分内容，它可能是某个选项或操作对象。"
    card_left_open = "⚠️ 这条消息在我未运行期间一直未处理，它可能已经被处理过。"
    card_reminder = "{request}\n{person} 的这个请求仍在等待，将于 {time} 过期。用 /pending 查看。"
    nothing_pending = "没有等待审批的请求。"
    pending_waiting = "⏳ 等待审批：{count:,}"
    pending_unknown = "⚠️ 结果未知：{count:,}"
    pending_no_amount = "另有 {count:,} 个无金额"
    pending_line = "{place}. {title}\n{request} · {person} · {time} 过期"
    pending_unknown_line = "{place}. ⚠️ {title}\n{request} · {person} · 结果未知"
    pending_page = "第 {number:,} 页，共 {pages:,} 页。"
    pending_hint = "点按序号查看对应的卡片。"
    previous_page = "‹ 上一页"
    next_page = "下一页 ›"
    not_on_your_list = "该请求已有结果，或不在你的列表中。"
    not_your_list = "这不是你的列表。用 /pending 查看你自己的。"

    # Titles, time and the notices of a rule
    titled_request = "{title}（请求 {request}）"
    offer_total = "合计：{total}"
    limit_refusal = "限额“{name}”在 {window} 内最多允许 {maximum}，加上本次将达到 {total}"
    limit_refusal_waiting = "，其中 {waiting} 仍在等待审批"
    refused_each = "以下调用被拒绝，均未执行："
    card_limit_figures = "加上本次的 {amount} 共 {total}，而 {window} 内的限额是 {maximum}。"
    card_awaited = "等待 {people} 审批。"
    card_awaited_and_more = "等待 {people} 及另外 {count} 人审批。"
    card_escalates = "若到 {time} 仍在等待，将同时转给 {role}。"
    card_escalated = "⏫ 已等待 {duration}，{role} 现在也可以批准。"
    card_thread = "查看发起请求的对话"
    asker_on_behalf = "{program}（代表 {account}）"
    notified = "发起人：{person}。按规则 {rule} 通知。"
    ended_done = "✅ 已完成。"
    ended_failed = "失败，没有产生影响。"
    ended_denied = "❌ {people} 已拒绝。"
    ended_expired = "⌛ 已过期，未执行。"
    ended_withdrawn = "↩️ {people} 已撤回，未执行。"
    ended_lapsed = "↩️ 因不再被允许而撤回，未执行。"
    ended_unknown = "⚠️ 结果未知，它可能已经生效。"
    ended_approved = "批准人：{people}。"
    ended_granted = "凭 {giver} 的授权，未经审批。"
    ended_waived = "无需审批。"

    # Presses and refusals
    vote_counted = "已计入你的批准。"
    already_voted = "你已经批准过了。"
    was_denied = "已拒绝。"
    was_withdrawn = "已撤回。"
    was_resolved = "已记录。"
    not_an_admin = "只有管理员可以决定。"
    own_request = "你自己的请求需要由其他人批准。"
    not_yours = "只有发起人可以撤回。"
    has_expired = "该请求已过期。"
    already_decided = "该请求已有结果。"
    no_such_request = "该请求已不存在。"
    no_admin = "需要审批，但没有可以审批的管理员（BOT_ADMINS）。"
    too_few_admins = "需要 {needed} 人批准，但只有 {count} 人可以批准（BOT_ADMINS）。"
    no_other_admin = "你不能批准自己的请求（BOT_SELF_APPROVAL）。"
    no_anonymous = "需要审批，请以本人身份发起。"
    too_many_requests = "你已有 {count} 个请求在等待（BOT_MAX_WAITING）。用 /pending 查看。"
    too_many_lapsed = "一小时内你已有 {count} 个请求没有结果。请稍后再试。"
    unreachable = "{request}\n联系不上任何管理员，因此没有执行。管理员需要先和我私聊一次。"
    too_few_reached = "{request}\n需要 {needed} 人批准，但只联系上 {count} 人。请其他管理员向我发送 /pending。"
    unreachable_in_group = "{request}\n无法直接联系到管理员。管理员仍可在这里的卡片上决定。"

    # Editing
    edit = "修改"
    edit_title = "修改请求 {request}"
    edit_submit = "提交审批"
    edit_close = "关闭"
    edit_how = "要修改请求 {request}，请按此格式回复新的值：\n{example}\n它的参数：{names}。"
    edit_consequence = "修改会生成一个新请求，已有的批准不再有效。请求人也必须批准。"
    edit_fields_left_out = "这里放不下的参数，请通过回复修改：“修改 {request} 参数=值”。"
    edit_no_such_name = "没有名为 {name} 的参数。现有参数：{names}。含有 = 的值请加引号。"
    edit_has_mask = "{name} 含有已遮盖的凭据。请写出完整的新值，或保持不变。"
    edit_twice = "{name} 写了两次。"
    edit_wrong_kind = "{name} 须为{kind}。它现在是 {now}。"
    edit_kinds: Mapping[str, str] = {
        "number": "数字，不带货币符号和逗号",
        "integer": "整数，只含数字",
        "boolean": " true 或 false",
        "array": '列表，例如 ["a", "b"]',
        "object": '对象，例如 {"a": 1}',
    }
    edit_nothing_changed = "还没有任何改动。"
    edit_refused = "你对请求 {request} 的修改未生效：{reason}"
    edit_unchanged = "请求 {request} 保持不变。"
    edit_made = "请求 {new} 已取代 {old}。它还没有任何批准，并且也需要 {person} 批准。"
    not_editable = "此请求不能修改。可以附理由拒绝。"
    own_edit = "你不能在这里修改自己的请求。请取消后重新提出。"
    being_edited = "正在检查对此请求的一次修改，请等待结果。"
    was_replaced = "此请求已被修改，由请求 {request} 取代。请使用新请求的卡片。"
    card_edit = "✏️ {person} 修改了请求 {request}："
    card_change = "{name}: {before} → {after}"
    card_needs_requester = "✏️ 这是修改后的请求，请求人也必须批准。"
    card_being_edited = "✏️ 正在检查 {person} 的修改。"
    card_replaced = "✏️ {people} 已于 {time} 修改，由请求 {successor} 取代。本请求未执行。"

    # The policy
    policy_decides = "由策略决定"
    refused = "以下调用被拒绝，没有执行：{reason}"
    not_an_approver = "你不具备这个请求所需的角色。"
    too_few_approvers = "所需的审批人除你之外人数不足：{roles}。"
    card_rule = "规则：{name}"
    card_limit = "⚠️ 已超出限额：{name}"
    card_missing = "还需要：{roles}。"
    card_seats = "{role} × {count}"
    card_hash = "审计哈希：{hash}"
    card_preview = "— 预览 —"
    card_preview_elsewhere = "审批人自己的副本上有预览。在私聊中发送 /pending 即可查看。"
    card_unwritten = "⚠️ {name} {value} 不在 {person} 的消息里{short}；{source}。"
    card_private = "⚠️ 这会把本聊天或其文件中的内容发给外部服务：{parts}"
    card_short = "（过短的数字不算）"
    card_from_tool = "它来自 {tool}"
    card_sources: Mapping[str, str] = {
        "(message)": "它来自对话中的其他文字，如引用、文件或更早的消息",
        "(notes)": "它来自我记下的笔记",
        "(summary)": "它来自较早消息的摘要",
        "(edit)": "它来自一次修改",
        "(model)": "它最早是模型写出的",
        "": "它的来源没有记录",
    }
    card_doubts_above = "⚠️ 此调用中有内容不是请求人写的。详情见上方。"
    allow_for = "允许 {duration}"
    card_grant = (
        "“允许 {duration}”会批准本次请求，并让此人在这段时间内、在该对话中按此规则任意调用 {tool}，不再需要审批。"
    )
    approve_all = "全部批准（{count} 个）"
    offer_all = "一次批准以上请求："
    grant = "{holder} 在 {time} 之前可在{place}免审批调用 {tool}。由 {giver} 按规则 {rule} 授予。"
    grant_given = "已批准并授权。/grants 可以查看。"
    grant_not_offered = "这个请求不再提供该授权。"
    grant_not_yours = "只有授予人、持有人或管理员可以撤销授权。"
    grant_ended = "授权已结束。"
    no_grants = "这里没有你可以撤销的授权。"
    reloaded = "策略 {digest} 已生效。规则：{rules} 条。限额：{limits} 条。"
    policy_removed = "现在没有任何策略生效：BOT_POLICY 未设置。"
    policy_by_admin = "由 {admin} 重新加载。"
    policy_by_signal = "由主机 {host} 上的 SIGHUP 重新加载。"
    policy_by_start = "此变更来自主机 {host} 上的一次启动。"
    policy_more_lines = "另有 {count} 行改动未显示。完整文件见审计记录。"
    totals_dropped = "以下限额已被删除或修改，此前的累计已作废：{limits}"
    reload_refused = "策略没有重新加载，原策略继续生效。\n{problem}"
    reload_reported = "重新加载的结果将私聊告知每位管理员。"

    group_changed = "用户组 {group} 有变动。成员数：{count}。他们担任的角色：{roles}。"
    group_joined = "加入：{people}"
    group_left = "离开：{people}"
    group_unreadable = "我无法读取策略中的用户组 {group}。\n{problem}"
    person_left = (
        "有账号被停用，此人视为已离开：{people}。其使用权限和角色（{roles}）已取消，"
        "尚未生效的批准、长期授权、请求、提醒和定时任务均已结束。"
    )
    person_returned = "账号 {people} 已重新启用。角色：{roles}。"
    and_others = "{items}，另有 {count} 项"
    cannot_be_approved = "⚠️ 以下请求的审批人已经不够。请增加审批人，或拒绝这些请求。\n{requests}"
    card_taken_back = "这个请求已不再由你决定。"

    card_code = "🔐 批准时需要输入身份验证器中的验证码。"
    card_code_by_reply = "🔐 要批准，请回复这张卡片：“批准”加上身份验证器中的验证码。"
    code_title = "你的验证码"
    code_label = "验证码"
    code_hint = "请输入身份验证器显示的六位数字。"
    code_for = "“{button}”需要你的验证码。请求 {request}：{title}"
    code_prompt = "请在私聊中回复身份验证器显示的六位数字。"
    asked_in_private = "这需要你的验证码，我已在私聊中向你询问。"
    code_needed = "这需要你的验证码。请按该请求卡片上的按钮。"
    not_enrolled = "这需要身份验证器的验证码，而你还没有登记。请让管理员在服务器上用你的 ID 运行 countersign totp。"
    wrong_code = "验证码错误或已过期。连续错五次将被锁定。"
    used_code = "这个验证码已经用过，请等下一个。"
    locked_out = "验证码错误次数过多，你已被锁定。请让管理员用 countersign totp 重新为你登记。"
    code_in_public = "我只在私聊中接受验证码，这个验证码已作废。请按卡片上的按钮。"
    code_misplaced = "这看起来是验证码，所以已作废。请按卡片上的按钮，然后输入下一个验证码。"
    totp_enrolled = "{account} 已在主机 {host} 上登记了第二重验证。"
    totp_removed = "{account} 的第二重验证已在主机 {host} 上取消。"
    totp_locked = (
        "⚠️ {account} 连续 {count} 次输错验证码，已被锁定。其账号可能被盗。"
        "请先与本人核实，再运行：countersign totp {account}"
    )
    totp_restored = (
        "恢复备份后，所有第二重验证均已取消，因为密钥可能在备份之后更换过。\n"
        "请为以下账号逐一运行 countersign totp：{accounts}"
    )

    through_api = "API"
    card_program = "发起方：程序 {person}"
    action_title = (
        "🤖 一个程序请求执行操作。请求 {request}：{tool}\n"
        "{key} 将自行执行。机器人不执行任何操作，也无法核实程序的行为。"
    )
    action_reason = "程序给出的理由：{text}"
    card_on_behalf = "代表 {account} 发起，此人不能批准"
    card_on_behalf_of_unknown = "⚠️ 代表 {account} 发起。策略中没有这个名字，因此没有排除任何批准人。"
    action_permitted = "已放行。程序之后做了什么，不会有人报告。"
    action_ready = "程序现在可以开始执行。"
    action_not_started = "⌛ 程序没有及时开始，批准已过期。"
    action_states: Mapping[str, str] = {
        "running": "程序已开始执行。",
        "done": "程序自称已完成。",
        "failed": "程序自称执行失败，没有产生影响。",
    }
    action_result = "程序的原话：{result}"
    unknown_action = "{request}\n我不知道程序 {key} 是否执行了它：{result}"

    restored_to_chat = (
        "我已从备份（时间：{time}）恢复，不记得此后的内容。这里当时有未完成的事项，我不会继续处理。"
        "如果你仍在等待答复，请重新提问。"
    )
    restored_to_admin = (
        "我已从备份（时间：{time}）恢复。审计记录缺少从那时到现在的内容，之前的卡片不能再批准任何操作。"
        "累计值可能偏小，因此在一个限额周期内，受限额约束的调用都需要审批。"
    )
    restored_call = "机器人已从备份恢复，此请求在备份之后可能已被处理或执行"
    unknown_time = "未知"
