CREATE TABLE public.audit (
    id bigint NOT NULL,
    at double precision NOT NULL,
    event text NOT NULL,
    actor text NOT NULL,
    requester text NOT NULL,
    chat text NOT NULL,
    tool text NOT NULL,
    call text NOT NULL,
    detail text NOT NULL
);
CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
CREATE TABLE public.calls (
    arrival bigint NOT NULL,
    id text NOT NULL,
    turn text NOT NULL,
    reply integer NOT NULL,
    chat text NOT NULL,
    requester text NOT NULL,
    tool text NOT NULL,
    arguments text NOT NULL,
    state text NOT NULL,
    result text NOT NULL,
    needed integer NOT NULL,
    repeatable boolean NOT NULL,
    fingerprint text NOT NULL,
    attempts integer NOT NULL,
    due_at double precision NOT NULL,
    expires_at double precision NOT NULL,
    decided_by text NOT NULL,
    decided_at double precision NOT NULL,
    CONSTRAINT calls_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'ready'::text, 'running'::text, 'done'::text, 'failed'::text, 'denied'::text, 'expired'::text, 'withdrawn'::text, 'unknown'::text])))
);
CREATE SEQUENCE public.calls_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.calls_arrival_seq OWNED BY public.calls.arrival;
CREATE TABLE public.cards (
    id text NOT NULL,
    call text NOT NULL,
    route text NOT NULL,
    language text NOT NULL,
    can_decide boolean NOT NULL,
    can_cancel boolean NOT NULL,
    undelivered boolean DEFAULT false NOT NULL,
    ref text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.chats (
    id text NOT NULL,
    platform text NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    summary text DEFAULT ''::text NOT NULL,
    summary_through bigint DEFAULT 0 NOT NULL,
    summary_after bigint DEFAULT 0 NOT NULL,
    timezone text DEFAULT ''::text NOT NULL,
    preview_route text DEFAULT ''::text NOT NULL,
    due_at double precision
);
CREATE TABLE public.copied (
    at double precision
);
CREATE TABLE public.migrations (
    number integer NOT NULL
);
CREATE TABLE public.moved_rooms (
    room text NOT NULL,
    first_room text NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    chat text NOT NULL,
    route text NOT NULL,
    body text NOT NULL,
    parts_sent integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at double precision DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.people (
    account text NOT NULL,
    name text NOT NULL,
    language text NOT NULL,
    access text DEFAULT 'none'::text NOT NULL,
    access_request text DEFAULT ''::text NOT NULL,
    CONSTRAINT people_access_check CHECK ((access = ANY (ARRAY['none'::text, 'granted'::text, 'revoked'::text])))
);
CREATE TABLE public.previews (
    chat text NOT NULL,
    ref text NOT NULL
);
CREATE TABLE public.reminders (
    id text NOT NULL,
    chat text NOT NULL,
    platform text NOT NULL,
    route text NOT NULL,
    owner text NOT NULL,
    text text NOT NULL,
    first text NOT NULL,
    timezone text NOT NULL,
    every_days integer NOT NULL,
    due_at double precision NOT NULL
);
CREATE TABLE public.replies (
    turn text NOT NULL,
    number integer NOT NULL,
    text text NOT NULL,
    extra text NOT NULL
);
CREATE TABLE public.seen (
    id text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.turns (
    arrival bigint NOT NULL,
    id text NOT NULL,
    chat text NOT NULL,
    account text NOT NULL,
    sender text NOT NULL,
    route text NOT NULL,
    text text NOT NULL,
    prompt text NOT NULL,
    attachments text NOT NULL,
    images text DEFAULT '[]'::text NOT NULL,
    forced_tool text,
    open boolean NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at double precision NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.turns_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.turns_arrival_seq OWNED BY public.turns.arrival;
CREATE TABLE public.usage (
    account text NOT NULL,
    day integer NOT NULL,
    tokens bigint NOT NULL
);
CREATE TABLE public.votes (
    call text NOT NULL,
    account text NOT NULL,
    name text NOT NULL,
    at double precision NOT NULL
);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.calls ALTER COLUMN arrival SET DEFAULT nextval('public.calls_arrival_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.turns ALTER COLUMN arrival SET DEFAULT nextval('public.turns_arrival_seq'::regclass);
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (1, 1798534270.2118034, 'requested', 'telegram:102', 'telegram:102', 'telegram:102', 'ledger_pay', '4174ecec54c469ad0e2c79fe', '{"arguments": {"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}, "needed": 2}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (2, 1798534270.2473626, 'voted', 'telegram:1', 'telegram:102', 'telegram:102', 'ledger_pay', '4174ecec54c469ad0e2c79fe', '{"vote": "approve"}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (3, 1798534270.2776153, 'voted', 'telegram:2', 'telegram:102', 'telegram:102', 'ledger_pay', '4174ecec54c469ad0e2c79fe', '{"vote": "approve"}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (4, 1798534270.2776153, 'approved', '', 'telegram:102', 'telegram:102', 'ledger_pay', '4174ecec54c469ad0e2c79fe', '{"by": ["telegram:1", "telegram:2"]}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (5, 1798534270.2889636, 'started', '', 'telegram:102', 'telegram:102', 'ledger_pay', '4174ecec54c469ad0e2c79fe', '{}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (6, 1798534270.349567, 'requested', 'telegram:999', 'telegram:999', 'telegram:999', 'grant_access', '5649ee4f1f8d85c028f2d4a7', '{"arguments": {"account": "telegram:999"}, "needed": 1}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (7, 1798534270.4195714, 'requested', 'telegram:101', 'telegram:101', 'telegram:101', 'ledger_pay', 'd010747128cff0882a3ff8ea', '{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 2}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (8, 1798534270.4475768, 'requested', 'slack:UUSER', 'slack:UUSER', 'slack:CJOINED/1798534270.500001', 'ledger_pay', '057f20fd4ea3ab342e8c7fd2', '{"arguments": {"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 2}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (9, 1798534271.2528427, 'voted', 'telegram:1', 'telegram:101', 'telegram:101', 'ledger_pay', 'd010747128cff0882a3ff8ea', '{"vote": "approve"}');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail) VALUES (10, 1798534271.3152764, 'requested', 'telegram:105', 'telegram:105', 'telegram:105', 'ledger_pay', '2d7c3409d5833f15e0b7e186', '{"arguments": {"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 2}');
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (1, 'a086ae3d76586a9fe29abe2a', '01a2c0ff0c6793f5053308f40bfafc93c0de', 0, 'telegram:101', 'telegram:101', 'slow_lookup', '{"key": "plum", "seconds": 0.0}', 'done', 'receiptplum', 0, true, '994cb386ca6f368fa46ab7c8f37f7a69', 1, 0, 0, '', 0);
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (2, 'bcb3f794cdeb344770dd7fdc', '01a2c0ff0caa9b98fd29cbffaf51d48fbe29', 0, 'telegram:101', 'telegram:101', 'set_reminder', '{"text": "Water the plants", "when": "PT2H", "repeat": "none"}', 'done', 'Reminder bcb3f794 is set for 2026-12-29 10:51 UTC, and the person has been told.', 0, false, '67646932d48af16431b96b4404c4abec', 1, 0, 0, '', 0);
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (3, '4174ecec54c469ad0e2c79fe', '01a2c0ff0cf100b21806aa260d15ff9adadb', 0, 'telegram:102', 'telegram:102', 'ledger_pay', '{"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}', 'running', '', 2, false, 'dedfb9ddf3215f6f82d0ed20f63dca56', 1, 0, 1798620670.2118034, 'User1 (telegram:1), User2 (telegram:2)', 1798534270.2776153);
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (4, '5649ee4f1f8d85c028f2d4a7', '01a2c0ff0d926037ed90e91987e186ed935d', 0, 'telegram:999', 'telegram:999', 'grant_access', '{"account": "telegram:999"}', 'waiting', '', 1, false, '24654e0528cceb43b013bc3060bbff2d', 0, 1798599070.349567, 1798620670.349567, '', 0);
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (5, 'd010747128cff0882a3ff8ea', '01a2c0ff0dabc79951b1401ef6ca5dc2d88d', 0, 'telegram:101', 'telegram:101', 'ledger_pay', '{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}', 'waiting', '', 2, false, 'dedfb9ddf3215f6f82d0ed20f63dca56', 0, 1798599070.4195714, 1798620670.4195714, '', 0);
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (6, '057f20fd4ea3ab342e8c7fd2', '01a2c0ff0dd7c9129c7370ca82efcabf683d', 0, 'slack:CJOINED/1798534270.500001', 'slack:UUSER', 'ledger_pay', '{"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}', 'waiting', '', 2, false, 'dedfb9ddf3215f6f82d0ed20f63dca56', 0, 1798599070.4475768, 1798620670.4475768, '', 0);
INSERT INTO public.calls (arrival, id, turn, reply, chat, requester, tool, arguments, state, result, needed, repeatable, fingerprint, attempts, due_at, expires_at, decided_by, decided_at) VALUES (7, '2d7c3409d5833f15e0b7e186', '01a2c0ff1131c157469b2cf78ca499c9ea25', 0, 'telegram:105', 'telegram:105', 'ledger_pay', '{"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}', 'waiting', '', 2, false, 'dedfb9ddf3215f6f82d0ed20f63dca56', 0, 1798599071.3152764, 1798620671.3152764, '', 0);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('06b6bf921ac593ce767a8b8a', '4174ecec54c469ad0e2c79fe', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, 'DUADMIN/1798534270.500000');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('ae7be47015339bbc93bf34eb', '4174ecec54c469ad0e2c79fe', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '1/7');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('f7602aab3f0098e62ddc7413', '4174ecec54c469ad0e2c79fe', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', false, true, false, '102/9');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('196c8a364c7538bc8324ce7e', '4174ecec54c469ad0e2c79fe', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '2/10');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('ee0508edddca6b963a06a653', '5649ee4f1f8d85c028f2d4a7', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '1/16');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('30446b1e43f4cfce55baf6ce', '5649ee4f1f8d85c028f2d4a7', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '2/17');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('4b6dc74a3902180900afb999', '5649ee4f1f8d85c028f2d4a7', '{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', false, true, false, '999/18');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('897589a9c413d35a230adbff', '5649ee4f1f8d85c028f2d4a7', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, 'DUADMIN/1798534270.500008');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('b7cafb2365c2440916d41ed8', 'd010747128cff0882a3ff8ea', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, 'DUADMIN/1798534270.500009');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('14fe2a95e6734f4a639f28b1', 'd010747128cff0882a3ff8ea', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '1/19');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('5d09c2199196d0872e1e4577', 'd010747128cff0882a3ff8ea', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', false, true, false, '101/20');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('becac11fa44c80ca56fee30d', 'd010747128cff0882a3ff8ea', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '2/21');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('b5208b8454ea284023fe7980', '057f20fd4ea3ab342e8c7fd2', '{"platform":"slack","room":"CJOINED","thread":"1798534270.500001","private":false,"title":"#general","first_room":"","hints":{}}', 'en', true, true, false, 'CJOINED/1798534270.500010');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('a38f5303e97fa64df2941c78', '057f20fd4ea3ab342e8c7fd2', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, 'DUADMIN/1798534271.500011');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('18fe8c6f398447e75b1a47dd', '057f20fd4ea3ab342e8c7fd2', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '1/22');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('f0ea3cd99dff23cc8e1443d4', '057f20fd4ea3ab342e8c7fd2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '2/23');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('1938cc69ca4c1dfd822aca0e', '2d7c3409d5833f15e0b7e186', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', false, true, false, '');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('1e456d644fedcc4bc7a3031a', '2d7c3409d5833f15e0b7e186', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('841a3c9603fe4c71cc90e9fc', '2d7c3409d5833f15e0b7e186', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, '');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref) VALUES ('cdb2df11c7cd104b35bb0459', '2d7c3409d5833f15e0b7e186', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'en', true, false, false, 'DUADMIN/1798534273.500012');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('telegram:999', 'telegram', 0, '', 0, 0, '', '', 1798599070.349567);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('slack:CJOINED/1798534270.500001', 'slack', 1, '', 0, 0, '', '', 1798599070.4475768);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('telegram:101', 'telegram', 3, '', 0, 0, '', '', 1798599070.4195714);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('telegram:104', 'telegram', 1, '', 0, 0, '', '', NULL);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('telegram:105', 'telegram', 1, '', 0, 0, '', '', 1798599071.3152764);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('telegram:103', 'telegram', 1, '', 0, 0, '', '', 0);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at) VALUES ('telegram:102', 'telegram', 1, '', 0, 0, '', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}', 0);
INSERT INTO public.copied (at) VALUES (1798534273.6236253);
INSERT INTO public.migrations (number) VALUES (1);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (31, 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"card":"5d09c2199196d0872e1e4577","part":{"text":"Request d01074: ledger_pay\nAsked by User101 (telegram:101) in a private chat on Telegram\nMessage: \"question13x\"\n\npayee: \"Ann\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (1 of 2). Expires 2026-12-30 08:51 UTC.\nApproved so far by User1 (telegram:1).","markup":null,"verbatim":[113,160],"buttons":[{"label":"Cancel","data":"cancel:d010747128cff0882a3ff8ea","style":""}],"transient":false},"kind":"card_edit"}', 0, 1, 1798534301.3027241);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (30, 'telegram:1', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"card":"14fe2a95e6734f4a639f28b1","part":{"text":"Request d01074: ledger_pay\nAsked by User101 (telegram:101) in a private chat on Telegram\nMessage: \"question13x\"\n\npayee: \"Ann\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (1 of 2). Expires 2026-12-30 08:51 UTC.\nApproved so far by User1 (telegram:1).\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:d010747128cff0882a3ff8ea","style":"primary"},{"label":"Deny","data":"deny:d010747128cff0882a3ff8ea","style":"danger"}],"transient":false},"kind":"card_edit"}', 0, 1, 1798534302.2448316);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (32, 'telegram:2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"card":"becac11fa44c80ca56fee30d","part":{"text":"Request d01074: ledger_pay\nAsked by User101 (telegram:101) in a private chat on Telegram\nMessage: \"question13x\"\n\npayee: \"Ann\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (1 of 2). Expires 2026-12-30 08:51 UTC.\nApproved so far by User1 (telegram:1).\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:d010747128cff0882a3ff8ea","style":"primary"},{"label":"Deny","data":"deny:d010747128cff0882a3ff8ea","style":"danger"}],"transient":false},"kind":"card_edit"}', 0, 1, 1798534302.249818);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (38, 'telegram:102', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"markdown":"Running `ledger_pay`…","kind":"preview"}', 0, 1, 1798534303.4356046);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (35, 'telegram:1', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"parts":[{"text":"Request 2d7c34: ledger_pay\nAsked by User105 (telegram:105) in a private chat on Telegram\nMessage: \"question19x\"\n\npayee: \"Bob\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (0 of 2). Expires 2026-12-30 08:51 UTC.\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:2d7c3409d5833f15e0b7e186","style":"primary"},{"label":"Deny","data":"deny:2d7c3409d5833f15e0b7e186","style":"danger"}],"transient":false}],"card":"1e456d644fedcc4bc7a3031a","kind":"notice"}', 0, 0, 0);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (33, 'telegram:104', '{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"markdown":"Written **before** the upgrade. answer18x","kind":"answer"}', 0, 1, 1798534301.3291547);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (34, 'telegram:105', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"parts":[{"text":"Request 2d7c34: ledger_pay\nAsked by User105 (telegram:105) in a private chat on Telegram\nMessage: \"question19x\"\n\npayee: \"Bob\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (0 of 2). Expires 2026-12-30 08:51 UTC.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Cancel","data":"cancel:2d7c3409d5833f15e0b7e186","style":""}],"transient":false}],"card":"1938cc69ca4c1dfd822aca0e","kind":"notice"}', 0, 1, 1798534301.33939);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at) VALUES (36, 'telegram:2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"parts":[{"text":"Request 2d7c34: ledger_pay\nAsked by User105 (telegram:105) in a private chat on Telegram\nMessage: \"question19x\"\n\npayee: \"Bob\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (0 of 2). Expires 2026-12-30 08:51 UTC.\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:2d7c3409d5833f15e0b7e186","style":"primary"},{"label":"Deny","data":"deny:2d7c3409d5833f15e0b7e186","style":"danger"}],"transient":false}],"card":"841a3c9603fe4c71cc90e9fc","kind":"notice"}', 0, 0, 0);
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:101', 'User101', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:102', 'User102', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:999', 'User999', 'en', 'none', '5649ee4f1f8d85c028f2d4a7');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('slack:UUSER', 'UUSER', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:104', 'User104', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:105', 'User105', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:103', 'User103', 'en', 'none', '');
INSERT INTO public.reminders (id, chat, platform, route, owner, text, first, timezone, every_days, due_at) VALUES ('bcb3f794cdeb344770dd7fdc', 'telegram:101', 'telegram', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}', '{"account":"telegram:101","name":"User101","language":"en"}', 'Water the plants', '2026-12-29T10:51:10.145020', 'UTC', 0, 1798541470.14502);
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0c6793f5053308f40bfafc93c0de', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0c6793f5053308f40bfafc93c0de', 1, 'answer1x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0caa9b98fd29cbffaf51d48fbe29', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0caa9b98fd29cbffaf51d48fbe29', 1, 'answer5x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0cf100b21806aa260d15ff9adadb', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0dabc79951b1401ef6ca5dc2d88d', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff0dd7c9129c7370ca82efcabf683d', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff112f20961d08a21f34e105bf1106', 0, 'Written **before** the upgrade. answer18x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c0ff1131c157469b2cf78ca499c9ea25', 0, '', '{}');
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/1', 1798534270.0516744);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/3', 1798534270.1202726);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/102/6', 1798534270.188834);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:8', 1798534270.2473626);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:11', 1798534270.2776153);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/999/12', 1798534270.3213966);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:14', 1798534270.349567);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/15', 1798534270.3758342);
INSERT INTO public.seen (id, at) VALUES ('slack:CJOINED/1798534270.500001', 1798534270.4140515);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:24', 1798534271.2528427);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/105/26', 1798534271.2749846);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/104/25', 1798534271.2748003);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/103/27', 1798534273.2372189);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (1, '01a2c0ff0c6793f5053308f40bfafc93c0de', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question1x Look up plum, 李子.', 'question1x Look up plum, 李子.', '[]', '[]', NULL, false, 1, 1, 0, 1798534270.0516744);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (7, '01a2c0ff112f20961d08a21f34e105bf1106', 'telegram:104', 'telegram:104', '{"account":"telegram:104","name":"User104","language":"en"}', '{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question18x', 'question18x', '[]', '[]', NULL, false, 1, 1, 0, 1798534271.2748003);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (8, '01a2c0ff1131c157469b2cf78ca499c9ea25', 'telegram:105', 'telegram:105', '{"account":"telegram:105","name":"User105","language":"en"}', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question19x', 'question19x', '[]', '[]', NULL, true, 1, 0, 0, 1798534271.2749846);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (2, '01a2c0ff0caa9b98fd29cbffaf51d48fbe29', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question5x', 'question5x', '[]', '[]', NULL, false, 2, 1, 0, 1798534270.1202726);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (3, '01a2c0ff0cf100b21806aa260d15ff9adadb', 'telegram:102', 'telegram:102', '{"account":"telegram:102","name":"User102","language":"en"}', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question9x', 'question9x', '[]', '[]', NULL, true, 1, 0, 0, 1798534270.188834);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (4, '01a2c0ff0d926037ed90e91987e186ed935d', 'telegram:999', 'telegram:999', '{"account":"telegram:999","name":"User999","language":"en"}', '{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{}}', '', '', '[]', '[]', NULL, false, 0, 0, 0, 1798534270.349567);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (5, '01a2c0ff0dabc79951b1401ef6ca5dc2d88d', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question13x', 'question13x', '[]', '[]', NULL, true, 3, 0, 0, 1798534270.3758342);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (6, '01a2c0ff0dd7c9129c7370ca82efcabf683d', 'slack:CJOINED/1798534270.500001', 'slack:UUSER', '{"account":"slack:UUSER","name":"UUSER","language":"en"}', '{"platform":"slack","room":"CJOINED","thread":"1798534270.500001","private":false,"title":"#general","first_room":"","hints":{}}', 'question12x', 'UUSER: question12x', '[]', '[]', NULL, true, 1, 0, 0, 1798534270.4140515);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at) VALUES (9, '01a2c0ff18d92d7fe89021fe4c796afa2e72', 'telegram:103', 'telegram:103', '{"account":"telegram:103","name":"User103","language":"en"}', '{"platform":"telegram","room":"103","thread":"","private":true,"title":"","first_room":"","hints":{}}', 'question23x Are you there?', 'question23x Are you there?', '[]', '[]', NULL, true, 1, 1, 0, 1798534273.2372189);
INSERT INTO public.usage (account, day, tokens) VALUES ('telegram:102', 20816, 155);
INSERT INTO public.usage (account, day, tokens) VALUES ('telegram:101', 20816, 869);
INSERT INTO public.usage (account, day, tokens) VALUES ('slack:UUSER', 20816, 165);
INSERT INTO public.usage (account, day, tokens) VALUES ('telegram:104', 20816, 155);
INSERT INTO public.usage (account, day, tokens) VALUES ('telegram:105', 20816, 155);
INSERT INTO public.votes (call, account, name, at) VALUES ('4174ecec54c469ad0e2c79fe', 'telegram:1', 'User1', 1798534270.2473626);
INSERT INTO public.votes (call, account, name, at) VALUES ('4174ecec54c469ad0e2c79fe', 'telegram:2', 'User2', 1798534270.2776153);
INSERT INTO public.votes (call, account, name, at) VALUES ('d010747128cff0882a3ff8ea', 'telegram:1', 'User1', 1798534271.2528427);
SELECT pg_catalog.setval('public.audit_id_seq', 10, true);
SELECT pg_catalog.setval('public.calls_arrival_seq', 7, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 38, true);
SELECT pg_catalog.setval('public.turns_arrival_seq', 9, true);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_id_key UNIQUE (id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (arrival);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.chats
    ADD CONSTRAINT chats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.moved_rooms
    ADD CONSTRAINT moved_rooms_pkey PRIMARY KEY (room);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.previews
    ADD CONSTRAINT previews_pkey PRIMARY KEY (chat);
ALTER TABLE ONLY public.reminders
    ADD CONSTRAINT reminders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.replies
    ADD CONSTRAINT replies_pkey PRIMARY KEY (turn, number);
ALTER TABLE ONLY public.seen
    ADD CONSTRAINT seen_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_id_key UNIQUE (id);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (arrival);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (account, day);
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT votes_pkey PRIMARY KEY (call, account);
CREATE INDEX calls_of_reply ON public.calls USING btree (turn, reply);
CREATE INDEX calls_unsettled ON public.calls USING btree (chat, arrival) WHERE (state = ANY (ARRAY['waiting'::text, 'ready'::text, 'running'::text]));
CREATE INDEX calls_waiting ON public.calls USING btree (arrival) WHERE (state = 'waiting'::text);
CREATE INDEX calls_waiting_by_requester ON public.calls USING btree (requester, arrival) WHERE (state = 'waiting'::text);
CREATE INDEX cards_by_ref ON public.cards USING btree (ref);
CREATE INDEX cards_of_call ON public.cards USING btree (call);
CREATE INDEX chats_due ON public.chats USING btree (platform, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX outbox_of_chat ON public.outbox USING btree (chat, id);
CREATE INDEX reminders_due ON public.reminders USING btree (platform, due_at);
CREATE INDEX reminders_of_chat ON public.reminders USING btree (chat, due_at);
CREATE INDEX seen_age ON public.seen USING btree (at);
CREATE INDEX turns_age ON public.turns USING btree (created_at);
CREATE INDEX turns_history ON public.turns USING btree (chat, "position");
CREATE INDEX turns_open ON public.turns USING btree (chat, arrival) WHERE open;
CREATE INDEX turns_open_by_account ON public.turns USING btree (account) WHERE open;
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_turn_fkey FOREIGN KEY (turn) REFERENCES public.turns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.replies
    ADD CONSTRAINT replies_turn_fkey FOREIGN KEY (turn) REFERENCES public.turns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_chat_fkey FOREIGN KEY (chat) REFERENCES public.chats(id);
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT votes_call_fkey FOREIGN KEY (call) REFERENCES public.calls(id) ON DELETE CASCADE;
INSERT INTO public.procrastinate_workers (id, last_heartbeat) OVERRIDING SYSTEM VALUE VALUES (2785970153207777871, '2026-12-29 08:51:13.040341+00');
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (15, 'telegram', 'work', 0, 'turns telegram:102', 'turns telegram:102', '{}', 'doing', NULL, 0, false, 2785970153207777871);
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (20, 'telegram', 'work', 0, 'turns telegram:102', 'turns telegram:102', '{}', 'todo', NULL, 0, false, NULL);
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (49, 'telegram', 'work', 0, 'turns telegram:103', 'turns telegram:103', '{}', 'doing', NULL, 0, false, 2785970153207777871);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 50, true);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, false);
