CREATE TABLE public.audit (
    id bigint NOT NULL,
    at double precision NOT NULL,
    event text NOT NULL,
    actor text NOT NULL,
    requester text NOT NULL,
    chat text NOT NULL,
    tool text NOT NULL,
    call text NOT NULL,
    detail text NOT NULL,
    hash text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.audit_hashed (
    through bigint NOT NULL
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
    origin_kind text NOT NULL,
    origin text NOT NULL,
    batch integer NOT NULL,
    chat text NOT NULL,
    requester text NOT NULL,
    route text NOT NULL,
    sender text NOT NULL,
    message text NOT NULL,
    tool text NOT NULL,
    arguments text NOT NULL,
    fingerprint text NOT NULL,
    state text NOT NULL,
    result text NOT NULL,
    tool_approvals integer NOT NULL,
    verdict text NOT NULL,
    latest text NOT NULL,
    repeatable boolean NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    attempts integer NOT NULL,
    created_at double precision NOT NULL,
    due_at double precision NOT NULL,
    expires_at double precision NOT NULL,
    decided_by text NOT NULL,
    decided_at double precision NOT NULL,
    exposure text DEFAULT '{}'::text NOT NULL,
    preview text DEFAULT ''::text,
    started_at double precision,
    changed_at double precision,
    CONSTRAINT new_calls_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'ready'::text, 'running'::text, 'done'::text, 'failed'::text, 'denied'::text, 'expired'::text, 'withdrawn'::text, 'unknown'::text])))
);
CREATE TABLE public.cards (
    id text NOT NULL,
    call text NOT NULL,
    route text NOT NULL,
    language text NOT NULL,
    can_decide boolean NOT NULL,
    can_cancel boolean NOT NULL,
    undelivered boolean DEFAULT false NOT NULL,
    ref text DEFAULT ''::text NOT NULL,
    offer text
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
    due_at double precision,
    thread_read_until double precision DEFAULT 0 NOT NULL,
    exposed boolean DEFAULT false NOT NULL,
    model text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.copied (
    at double precision
);
CREATE TABLE public.grants (
    id text NOT NULL,
    chat text NOT NULL,
    tool text NOT NULL,
    expires_at double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.holds (
    call text NOT NULL,
    counter text NOT NULL,
    per text NOT NULL,
    amount text NOT NULL,
    started_at double precision
);
CREATE TABLE public.leases (
    job text NOT NULL,
    token bigint NOT NULL
);
CREATE TABLE public.migrations (
    number integer NOT NULL
);
CREATE TABLE public.moved_rooms (
    room text NOT NULL,
    first_room text NOT NULL
);
CREATE SEQUENCE public.new_calls_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.new_calls_arrival_seq OWNED BY public.calls.arrival;
CREATE TABLE public.notes (
    arrival bigint NOT NULL,
    id text NOT NULL,
    account text NOT NULL,
    text text NOT NULL,
    exposed boolean NOT NULL
);
CREATE SEQUENCE public.notes_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notes_arrival_seq OWNED BY public.notes.arrival;
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    chat text NOT NULL,
    route text NOT NULL,
    body text NOT NULL,
    parts_sent integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at double precision DEFAULT 0 NOT NULL,
    account text DEFAULT ''::text NOT NULL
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
CREATE TABLE public.policy (
    digest text NOT NULL,
    text text NOT NULL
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
    due_at double precision NOT NULL,
    repeat text DEFAULT 'none'::text NOT NULL,
    task text,
    run text,
    failures integer DEFAULT 0 NOT NULL,
    paused boolean DEFAULT false NOT NULL
);
CREATE TABLE public.replies (
    turn text NOT NULL,
    number integer NOT NULL,
    text text NOT NULL,
    extra text NOT NULL
);
CREATE TABLE public.requests (
    call text NOT NULL,
    retry_key text,
    start_key text,
    listener text
);
CREATE TABLE public.seen (
    id text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.totals (
    counter text NOT NULL,
    per text NOT NULL,
    at double precision NOT NULL,
    total text NOT NULL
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
    created_at double precision NOT NULL,
    own_words text DEFAULT ''::text NOT NULL,
    outside_text boolean DEFAULT true NOT NULL,
    erases_files boolean DEFAULT false NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    ended_at double precision,
    error text DEFAULT ''::text NOT NULL
);
CREATE SEQUENCE public.turns_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.turns_arrival_seq OWNED BY public.turns.arrival;
CREATE TABLE public.usage (
    turn text NOT NULL,
    id text NOT NULL,
    account text NOT NULL,
    day integer NOT NULL,
    at double precision NOT NULL,
    tokens bigint NOT NULL,
    host text DEFAULT ''::text NOT NULL,
    model text DEFAULT ''::text NOT NULL,
    input bigint DEFAULT 0 NOT NULL,
    cached bigint DEFAULT 0 NOT NULL,
    seconds double precision DEFAULT 0 NOT NULL
);
CREATE TABLE public.votes (
    call text NOT NULL,
    account text NOT NULL,
    name text NOT NULL,
    at double precision NOT NULL
);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.calls ALTER COLUMN arrival SET DEFAULT nextval('public.new_calls_arrival_seq'::regclass);
ALTER TABLE ONLY public.notes ALTER COLUMN arrival SET DEFAULT nextval('public.notes_arrival_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.turns ALTER COLUMN arrival SET DEFAULT nextval('public.turns_arrival_seq'::regclass);
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (1, 1798542200.5702028, 'requested', 'telegram:102', 'telegram:102', 'telegram:102', 'ledger_pay', 'aee56728cc341a26b2a529e4', '{"arguments": {"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}, "name": "User102", "origin": "turn", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}', '543ceb2f9630f95e6ff7d595361877bb2d924483b8dc2733729102c1798939c5');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (2, 1798542200.65144, 'voted', 'telegram:1', 'telegram:102', 'telegram:102', 'ledger_pay', 'aee56728cc341a26b2a529e4', '{"vote": "approve", "name": "User1"}', '0007189da6e165ec6745d5b59a7faf4c8af89b62d66fbe7328ba4b30b26c855f');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (3, 1798542200.6985765, 'voted', 'telegram:2', 'telegram:102', 'telegram:102', 'ledger_pay', 'aee56728cc341a26b2a529e4', '{"vote": "approve", "name": "User2"}', 'e9715c357b7b7242d1dfc9b9c99a24dce8e572a8a632007318b1ae42a0cea4f1');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (4, 1798542200.6985765, 'approved', '', 'telegram:102', 'telegram:102', 'ledger_pay', 'aee56728cc341a26b2a529e4', '{"by": ["telegram:1", "telegram:2"]}', '725e470933b6c1cb97fd664a82e1a14accadeb51093dfbdf430aa3376f170e4a');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (5, 1798542200.7342105, 'started', '', 'telegram:102', 'telegram:102', 'ledger_pay', 'aee56728cc341a26b2a529e4', '{}', '9f141ff3ad9325e6865978c2831a178a9649168800f8bfab5d8d48921be9ed38');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (6, 1798542200.8155131, 'requested', 'telegram:999', 'telegram:999', 'telegram:999', 'grant_access', '2b796d1e0171cacb440d5b17', '{"arguments": {"account": "telegram:999"}, "name": "User999", "origin": "access", "tool_approvals": 1, "exposed": false, "needed": 1, "verdict": {"quorums": [[{"role": "admin", "count": 1, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}', 'c5168eca0064fe9e724da2b1e9fc7fcdf21d5dce6eaa20136ac85e3ffadc7683');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (7, 1798542200.942098, 'requested', 'slack:UUSER', 'slack:UUSER', 'slack:CJOINED/1798542200.500001', 'ledger_pay', 'de33977a4d99410dfbe85fc7', '{"arguments": {"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "UUSER", "origin": "turn", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}', '68c7a6e51c4541e38b7e8dea5d2e4e614805eb88abe2ff28f6846223e3fad92b');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (8, 1798542200.935364, 'requested', 'telegram:101', 'telegram:101', 'telegram:101', 'ledger_pay', '287e3f899319877a6e105d07', '{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User101", "origin": "turn", "tool_approvals": 1, "exposed": true, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}', 'ebfc90336f251e23d8118447cac7a61ddc8b6865ffcd1b2a626d30d69e18dfdf');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (9, 1798542201.6794062, 'voted', 'telegram:1', 'telegram:101', 'telegram:101', 'ledger_pay', '287e3f899319877a6e105d07', '{"vote": "approve", "name": "User1"}', '37693803026bb87e8a3305c74486fe11e51a4ba5470ee71d27493c1b97bc0d5f');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (10, 1798542201.7739794, 'requested', 'telegram:105', 'telegram:105', 'telegram:105', 'ledger_pay', '02169a8363787a587d95d002', '{"arguments": {"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User105", "origin": "turn", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}', '2a5ed6e30ffd40b1ccfdc59282f5663a218fc12bf8737631b62ab2a5f648048d');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (1, '8c8eeedc0bf3ca1fa79ef3f5', 'turn', '01a2c1780e2ca77e27488e0bf0dbb53350a0', 0, 'telegram:101', 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'question1x Look up plum, 李子.', 'slow_lookup', '{"key": "plum", "seconds": 0.0}', '0f48a6cf329621abd3e495a4240ee979', 'done', 'receiptplum', 0, '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', true, false, 1, 1798542200.391941, 0, 1798628600.391941, '', 0, 'null', '', 1798542200.391941, 1798542200.3996527);
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (2, '3b338c8d62afea647d52072d', 'turn', '01a2c1780e771499393240a3366e5d90e3e4', 0, 'telegram:101', 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'question5x', 'set_reminder', '{"text": "Water the plants", "when": "PT2H", "repeat": "none"}', '1eef33a564ff79edf78470378455bc01', 'done', 'Reminder 3b338c8d is set for 2026-12-29 13:03 UTC, and the person has been told.', 0, '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', false, false, 1, 1798542200.4657984, 0, 1798628600.4657984, '', 0, '{"own_words":"question5x","linked":[],"sources":{}}', '', 1798542200.472542, 1798542200.4830117);
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (3, 'aee56728cc341a26b2a529e4', 'turn', '01a2c1780ede27f403f9da0d614b08530be0', 0, 'telegram:102', 'telegram:102', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', '{"account":"telegram:102","name":"User102","language":"en"}', 'question9x', 'ledger_pay', '{"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}', 'd94b6f2d480a4670a7b9fec77a30c0eb', 'running', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', false, false, 1, 1798542200.5702028, 0, 1798628600.5702028, 'User1 (telegram:1), User2 (telegram:2)', 1798542200.6985765, 'null', '', 1798542200.7342105, 1798542200.6985765);
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (4, '2b796d1e0171cacb440d5b17', 'access', '94074dfdb722d5543fe2325b', 0, 'telegram:999', 'telegram:999', '{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}', '{"account":"telegram:999","name":"User999","language":"en"}', '', 'grant_access', '{"account": "telegram:999"}', '', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', false, false, 0, 1798542200.8155131, 1798607000.8155131, 1798628600.8155131, '', 0, 'null', '', NULL, NULL);
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (5, '287e3f899319877a6e105d07', 'turn', '01a2c178100e6d7e232632025bc69f1d4c86', 0, 'telegram:101', 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'question13x', 'ledger_pay', '{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}', 'd94b6f2d480a4670a7b9fec77a30c0eb', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', false, false, 0, 1798542200.935364, 1798607000.935364, 1798628600.935364, '', 0, '{"own_words":"question13x","linked":[],"sources":{}}', '', NULL, NULL);
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (6, 'de33977a4d99410dfbe85fc7', 'turn', '01a2c178102529ef5e849eb220d14949ea05', 0, 'slack:CJOINED/1798542200.500001', 'slack:UUSER', '{"platform":"slack","room":"CJOINED","thread":"1798542200.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}', '{"account":"slack:UUSER","name":"UUSER","language":"en"}', 'question12x', 'ledger_pay', '{"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}', 'd94b6f2d480a4670a7b9fec77a30c0eb', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', false, false, 0, 1798542200.942098, 1798607000.942098, 1798628600.942098, '', 0, 'null', '', NULL, NULL);
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at) VALUES (7, '02169a8363787a587d95d002', 'turn', '01a2c1781372e5ffe4d1f952fb91dde1b4b1', 0, 'telegram:105', 'telegram:105', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', '{"account":"telegram:105","name":"User105","language":"en"}', 'question19x', 'ledger_pay', '{"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}', 'd94b6f2d480a4670a7b9fec77a30c0eb', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}', false, false, 0, 1798542201.7739794, 1798607001.7739794, 1798628601.7739794, '', 0, 'null', '', NULL, NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('987b6a053a3d984970ea86f7', 'aee56728cc341a26b2a529e4', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', 'en', false, true, false, '102/7', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('c0966416be48689fb8e041cf', 'aee56728cc341a26b2a529e4', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/8', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('0332ee7ba6936f9663f8ee85', 'aee56728cc341a26b2a529e4', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798542200.500000', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('2830fe1a679b440585330b1a', 'aee56728cc341a26b2a529e4', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/10', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('bcd7edbb5ab04972ac854ae7', '2b796d1e0171cacb440d5b17', '{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}', 'en', false, true, false, '999/16', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('c0b972a728dcc638844fbff5', '2b796d1e0171cacb440d5b17', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798542200.500008', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('33232724e13188acd3fcdab6', '2b796d1e0171cacb440d5b17', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/17', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('e5ef3a7ab48adc2866b6c78b', '2b796d1e0171cacb440d5b17', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/18', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('ad5631dc6d547cd192bc2ce7', 'de33977a4d99410dfbe85fc7', '{"platform":"slack","room":"CJOINED","thread":"1798542200.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}', 'en', true, true, false, 'CJOINED/1798542201.500009', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('3cc58ef125413f83f26dab3f', 'de33977a4d99410dfbe85fc7', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/19', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('dc805986a82c374182cb9218', 'de33977a4d99410dfbe85fc7', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798542201.500010', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('f0039e1bc1185b1a06f7f2cd', 'de33977a4d99410dfbe85fc7', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/20', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('6877513d4379fb7819a64f82', '287e3f899319877a6e105d07', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'en', false, true, false, '101/21', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('312fd3c1ff9223f5f4c0855d', '287e3f899319877a6e105d07', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/22', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('1bc620e3fa36a9ea3bf4486f', '287e3f899319877a6e105d07', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798542201.500011', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('267ecc7dbdaa9876a18754e1', '287e3f899319877a6e105d07', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/23', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('43c156a5f86b6ae340d881bf', '02169a8363787a587d95d002', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', 'en', false, true, false, '', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('a7baeeb9e3c18a05c940a4dc', '02169a8363787a587d95d002', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('912af7e757ef1480d12e4d6c', '02169a8363787a587d95d002', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('2aa55f23fe0f6705445c7db7', '02169a8363787a587d95d002', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798542203.500012', NULL);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:999', 'telegram', 0, '', 0, 0, '', '', 1798607000.8155131, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('slack:CJOINED/1798542200.500001', 'slack', 1, '', 0, 0, '', '', 1798607000.942098, 1798542200.500001, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:101', 'telegram', 3, '', 0, 0, '', '', 1798607000.935364, 0, true, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:104', 'telegram', 1, '', 0, 0, '', '', NULL, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:105', 'telegram', 1, '', 0, 0, '', '', 1798607001.7739794, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:103', 'telegram', 1, '', 0, 0, '', '', 0, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:102', 'telegram', 1, '', 0, 0, '', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', 0, 0, false, '');
INSERT INTO public.copied (at) VALUES (1798542204.049784);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:102', 11);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:999', 19);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:999', 23);
INSERT INTO public.leases (job, token) VALUES ('turns slack:CJOINED/1798542200.500001', 25);
INSERT INTO public.leases (job, token) VALUES ('outbox slack:CJOINED/1798542200.500001', 26);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:101', 31);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:101', 32);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:1', 33);
INSERT INTO public.leases (job, token) VALUES ('outbox slack:UADMIN', 34);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:2', 35);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:104', 36);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:105', 37);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:104', 38);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:105', 39);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:103', 40);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:102', 41);
INSERT INTO public.migrations (number) VALUES (1);
INSERT INTO public.migrations (number) VALUES (2);
INSERT INTO public.migrations (number) VALUES (3);
INSERT INTO public.migrations (number) VALUES (4);
INSERT INTO public.migrations (number) VALUES (5);
INSERT INTO public.migrations (number) VALUES (6);
INSERT INTO public.migrations (number) VALUES (7);
INSERT INTO public.migrations (number) VALUES (8);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (29, 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"card":"6877513d4379fb7819a64f82","kind":"card_edit"}', 0, 1, 1798542231.7481024, 'telegram:101');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (36, 'telegram:1', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"a7baeeb9e3c18a05c940a4dc","kind":"card"}', 0, 0, 0, 'telegram:105');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (37, 'telegram:2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"912af7e757ef1480d12e4d6c","kind":"card"}', 0, 0, 0, 'telegram:105');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (33, 'telegram:104', '{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}', '{"markdown":"Written **before** the upgrade. answer18x","kind":"answer"}', 0, 1, 1798542231.8065987, 'telegram:104');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (34, 'telegram:105', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', '{"card":"43c156a5f86b6ae340d881bf","kind":"card"}', 0, 1, 1798542231.8201861, 'telegram:105');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (30, 'telegram:1', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"312fd3c1ff9223f5f4c0855d","kind":"card_edit"}', 0, 1, 1798542232.6419973, 'telegram:101');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (32, 'telegram:2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"267ecc7dbdaa9876a18754e1","kind":"card_edit"}', 0, 1, 1798542232.6774013, 'telegram:101');
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account) VALUES (38, 'telegram:102', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', '{"markdown":"Running `ledger_pay`…","kind":"preview"}', 0, 1, 1798542233.8722146, 'telegram:102');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:101', 'User101', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:102', 'User102', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:999', 'User999', 'en', 'none', '2b796d1e0171cacb440d5b17');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('slack:UUSER', 'UUSER', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:104', 'User104', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:105', 'User105', 'en', 'none', '');
INSERT INTO public.people (account, name, language, access, access_request) VALUES ('telegram:103', 'User103', 'en', 'none', '');
INSERT INTO public.reminders (id, chat, platform, route, owner, text, first, timezone, due_at, repeat, task, run, failures, paused) VALUES ('3b338c8d62afea647d52072d', 'telegram:101', 'telegram', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'Water the plants', '2026-12-29T13:03:20.476335', 'UTC', 1798549400.476335, 'none', NULL, NULL, 0, false);
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c1780e2ca77e27488e0bf0dbb53350a0', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c1780e2ca77e27488e0bf0dbb53350a0', 1, 'answer1x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c1780e771499393240a3366e5d90e3e4', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c1780e771499393240a3366e5d90e3e4', 1, 'answer5x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c1780ede27f403f9da0d614b08530be0', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c178100e6d7e232632025bc69f1d4c86', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c178102529ef5e849eb220d14949ea05', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c1781372e5ffe4d1f952fb91dde1b4b1', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2c17813688e84c8c208611ff417b2f528', 0, 'Written **before** the upgrade. answer18x', '{}');
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/1', 1798542200.3586378);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/3', 1798542200.432598);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/102/6', 1798542200.5374992);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:9', 1798542200.65144);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:11', 1798542200.6985765);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/999/12', 1798542200.7697382);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:14', 1798542200.8155131);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/15', 1798542200.8426251);
INSERT INTO public.seen (id, at) VALUES ('slack:CJOINED/1798542200.500001', 1798542200.8576536);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:24', 1798542201.6794062);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/104/25', 1798542201.6985013);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/105/26', 1798542201.698712);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/103/27', 1798542203.6481366);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (1, '01a2c1780e2ca77e27488e0bf0dbb53350a0', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'question1x Look up plum, 李子.', 'question1x Look up plum, 李子.', '[]', '[]', NULL, false, 1, 1, 0, 1798542200.3586378, 'question1x Look up plum, 李子.', false, false, 'answered', 1798542200.4096828, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (2, '01a2c1780e771499393240a3366e5d90e3e4', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'question5x', 'question5x', '[]', '[]', NULL, false, 2, 1, 0, 1798542200.432598, 'question5x', false, false, 'answered', 1798542200.5137222, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (3, '01a2c1780ede27f403f9da0d614b08530be0', 'telegram:102', 'telegram:102', '{"account":"telegram:102","name":"User102","language":"en"}', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', 'question9x', 'question9x', '[]', '[]', NULL, true, 1, 0, 0, 1798542200.5374992, 'question9x', false, false, '', NULL, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (5, '01a2c178102529ef5e849eb220d14949ea05', 'slack:CJOINED/1798542200.500001', 'slack:UUSER', '{"account":"slack:UUSER","name":"UUSER","language":"en"}', '{"platform":"slack","room":"CJOINED","thread":"1798542200.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}', 'question12x', 'UUSER: question12x', '[]', '[]', NULL, true, 1, 0, 0, 1798542200.8576536, 'question12x', false, false, '', NULL, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (4, '01a2c178100e6d7e232632025bc69f1d4c86', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'question13x', 'question13x', '[]', '[]', NULL, true, 3, 0, 0, 1798542200.8426251, 'question13x', false, false, '', NULL, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (6, '01a2c17813688e84c8c208611ff417b2f528', 'telegram:104', 'telegram:104', '{"account":"telegram:104","name":"User104","language":"en"}', '{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}', 'question18x', 'question18x', '[]', '[]', NULL, false, 1, 1, 0, 1798542201.6985013, 'question18x', false, false, 'answered', 1798542201.777504, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (7, '01a2c1781372e5ffe4d1f952fb91dde1b4b1', 'telegram:105', 'telegram:105', '{"account":"telegram:105","name":"User105","language":"en"}', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', 'question19x', 'question19x', '[]', '[]', NULL, true, 1, 0, 0, 1798542201.698712, 'question19x', false, false, '', NULL, '');
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error) VALUES (8, '01a2c1781b02b8fa61d9ccb721c0144b92d2', 'telegram:103', 'telegram:103', '{"account":"telegram:103","name":"User103","language":"en"}', '{"platform":"telegram","room":"103","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:103"}', 'question23x Are you there?', 'question23x Are you there?', '[]', '[]', NULL, true, 1, 1, 0, 1798542203.6481366, 'question23x Are you there?', false, false, '', NULL, '');
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c1780e2ca77e27488e0bf0dbb53350a0', '01a2c1780e47a8cf0716148d7541532015d5', 'telegram:101', 20816, 1798542200.391941, 159, '127.0.0.1', 'scripted', 109, 0, 0.00382689400066738);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c1780e2ca77e27488e0bf0dbb53350a0', '01a2c1780e59743d0789405fdd3f9904ced1', 'telegram:101', 20816, 1798542200.4096828, 162, '127.0.0.1', 'scripted', 112, 0, 0.002666174999831128);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c1780e771499393240a3366e5d90e3e4', '01a2c1780e90b5bc2cf08ae93f94e91f3690', 'telegram:101', 20816, 1798542200.4657984, 167, '127.0.0.1', 'scripted', 117, 0, 0.0038369699996110285);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c1780e771499393240a3366e5d90e3e4', '01a2c1780ec17a647705d449a584c539a534', 'telegram:101', 20816, 1798542200.5137222, 188, '127.0.0.1', 'scripted', 138, 0, 0.0035059609999734676);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c1780ede27f403f9da0d614b08530be0', '01a2c1780ef971b5e14ed9457270171a1478', 'telegram:102', 20816, 1798542200.5702028, 155, '127.0.0.1', 'scripted', 105, 0, 0.006101278999267379);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c178100e6d7e232632025bc69f1d4c86', '01a2c1781066e2686498d6ba575c85b94c5f', 'telegram:101', 20816, 1798542200.935364, 193, '127.0.0.1', 'scripted', 143, 0, 0.0050872620013251435);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c178102529ef5e849eb220d14949ea05', '01a2c178106c9c87377ae2fdf24eddc1748d', 'slack:UUSER', 20816, 1798542200.942098, 165, '127.0.0.1', 'scripted', 115, 0, 0.005009640000935178);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c1781372e5ffe4d1f952fb91dde1b4b1', '01a2c17813ac6791d7997ea108f247433f19', 'telegram:105', 20816, 1798542201.7739794, 155, '127.0.0.1', 'scripted', 105, 0, 0.0061441090001608245);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2c17813688e84c8c208611ff417b2f528', '01a2c17813b0aad6e83eb45c056ecc1a3f63', 'telegram:104', 20816, 1798542201.777504, 155, '127.0.0.1', 'scripted', 105, 0, 0.008020278999538277);
INSERT INTO public.votes (call, account, name, at) VALUES ('aee56728cc341a26b2a529e4', 'telegram:1', 'User1', 1798542200.65144);
INSERT INTO public.votes (call, account, name, at) VALUES ('aee56728cc341a26b2a529e4', 'telegram:2', 'User2', 1798542200.6985765);
INSERT INTO public.votes (call, account, name, at) VALUES ('287e3f899319877a6e105d07', 'telegram:1', 'User1', 1798542201.6794062);
SELECT pg_catalog.setval('public.audit_id_seq', 10, true);
SELECT pg_catalog.setval('public.new_calls_arrival_seq', 7, true);
SELECT pg_catalog.setval('public.notes_arrival_seq', 1, false);
SELECT pg_catalog.setval('public.outbox_id_seq', 38, true);
SELECT pg_catalog.setval('public.turns_arrival_seq', 8, true);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.chats
    ADD CONSTRAINT chats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (call, counter);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.moved_rooms
    ADD CONSTRAINT moved_rooms_pkey PRIMARY KEY (room);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT new_calls_id_key UNIQUE (id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT new_calls_pkey PRIMARY KEY (arrival);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT new_usage_pkey PRIMARY KEY (turn, id);
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT new_votes_pkey PRIMARY KEY (call, account);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_id_key UNIQUE (id);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (arrival);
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
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (call);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_retry_key_key UNIQUE (retry_key);
ALTER TABLE ONLY public.seen
    ADD CONSTRAINT seen_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (counter, per, at);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_id_key UNIQUE (id);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (arrival);
CREATE INDEX audit_of_call ON public.audit USING btree (call, id);
CREATE INDEX calls_of_origin ON public.calls USING btree (origin, batch);
CREATE INDEX calls_unsettled ON public.calls USING btree (chat, arrival) WHERE (state = ANY (ARRAY['waiting'::text, 'ready'::text, 'running'::text]));
CREATE INDEX calls_waiting ON public.calls USING btree (arrival) WHERE (state = 'waiting'::text);
CREATE INDEX calls_waiting_by_requester ON public.calls USING btree (requester, arrival) WHERE (state = 'waiting'::text);
CREATE INDEX calls_without_turn ON public.calls USING btree (created_at) WHERE (origin_kind <> 'turn'::text);
CREATE INDEX cards_by_ref ON public.cards USING btree (ref);
CREATE INDEX cards_of_call ON public.cards USING btree (call);
CREATE INDEX cards_of_offer ON public.cards USING btree (offer) WHERE (offer IS NOT NULL);
CREATE INDEX chats_due ON public.chats USING btree (platform, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX grants_of_chat ON public.grants USING btree (chat, tool);
CREATE INDEX holds_of_total ON public.holds USING btree (counter, per);
CREATE INDEX notes_of_account ON public.notes USING btree (account);
CREATE INDEX outbox_of_chat ON public.outbox USING btree (chat, id);
CREATE INDEX reminders_due ON public.reminders USING btree (platform, due_at);
CREATE INDEX reminders_of_chat ON public.reminders USING btree (chat, due_at);
CREATE INDEX reminders_running ON public.reminders USING btree (platform) WHERE (run IS NOT NULL);
CREATE INDEX requests_of_listener ON public.requests USING btree (listener) WHERE (listener IS NOT NULL);
CREATE INDEX seen_age ON public.seen USING btree (at);
CREATE INDEX turns_age ON public.turns USING btree (created_at);
CREATE INDEX turns_history ON public.turns USING btree (chat, "position");
CREATE INDEX turns_open ON public.turns USING btree (chat, arrival) WHERE open;
CREATE INDEX turns_open_by_account ON public.turns USING btree (account) WHERE open;
CREATE INDEX usage_of_day ON public.usage USING btree (day, account);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_call_fkey FOREIGN KEY (call) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT new_votes_call_fkey FOREIGN KEY (call) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.replies
    ADD CONSTRAINT replies_turn_fkey FOREIGN KEY (turn) REFERENCES public.turns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_call_fkey FOREIGN KEY (call) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_chat_fkey FOREIGN KEY (chat) REFERENCES public.chats(id);
INSERT INTO public.procrastinate_workers (id, last_heartbeat) OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-29 11:03:23.851532+00');
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (11, 'telegram', 'work', 0, 'turns telegram:102', 'turns telegram:102', '{}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (40, 'telegram', 'work', 0, 'turns telegram:103', 'turns telegram:103', '{}', 'doing', NULL, 0, false, 1);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 41, true);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, true);
