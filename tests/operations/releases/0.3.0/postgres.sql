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
    unresolved boolean DEFAULT false NOT NULL,
    resolved_by text DEFAULT ''::text NOT NULL,
    was_valid boolean DEFAULT true NOT NULL,
    idempotent boolean DEFAULT false NOT NULL,
    checks integer DEFAULT 0 NOT NULL,
    edits text DEFAULT '[]'::text NOT NULL,
    pending_edit text DEFAULT 'null'::text NOT NULL,
    replaced_by text DEFAULT ''::text NOT NULL,
    title text DEFAULT '{}'::text NOT NULL,
    amount text,
    currency text,
    escalated_to text DEFAULT ''::text NOT NULL,
    terms text DEFAULT '{}'::text NOT NULL,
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
CREATE TABLE public.directory (
    version text NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.enrolments (
    account text NOT NULL,
    secret text NOT NULL,
    at double precision NOT NULL,
    last_step bigint NOT NULL,
    wrong_codes integer NOT NULL
);
CREATE TABLE public.erased_unknowns (
    call text NOT NULL
);
CREATE TABLE public.erasures (
    at double precision NOT NULL
);
CREATE TABLE public.fruitless (
    account text NOT NULL,
    kind text NOT NULL,
    since double precision NOT NULL,
    count integer NOT NULL
);
CREATE TABLE public.grants (
    id text NOT NULL,
    chat text NOT NULL,
    tool text NOT NULL,
    expires_at double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.heartbeats (
    served text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.holds (
    call text NOT NULL,
    counter text NOT NULL,
    per text NOT NULL,
    amount text NOT NULL,
    started_at double precision
);
CREATE TABLE public.home_tabs (
    account text NOT NULL,
    platform text NOT NULL,
    reader text NOT NULL,
    page integer NOT NULL,
    used_at double precision NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    last_entry bigint DEFAULT '-1'::integer NOT NULL,
    due_at double precision DEFAULT 0 NOT NULL
);
CREATE TABLE public.leases (
    job text NOT NULL,
    token bigint NOT NULL
);
CREATE TABLE public.limit_currencies (
    counter text NOT NULL,
    currency text NOT NULL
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
    account text DEFAULT ''::text NOT NULL,
    is_unasked boolean DEFAULT false NOT NULL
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
    suspended boolean DEFAULT false NOT NULL,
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
CREATE TABLE public.prompts (
    ref text NOT NULL,
    verb text NOT NULL,
    call text NOT NULL,
    subject text DEFAULT ''::text NOT NULL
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
    paused boolean DEFAULT false NOT NULL,
    outside_text boolean DEFAULT true NOT NULL
);
CREATE TABLE public.replies (
    turn text NOT NULL,
    number integer NOT NULL,
    text text NOT NULL,
    extra text NOT NULL
);
CREATE TABLE public.reports (
    chat text NOT NULL,
    id text NOT NULL,
    route text NOT NULL,
    reader text NOT NULL,
    since double precision,
    until double precision,
    attempts integer NOT NULL
);
CREATE TABLE public.requests (
    call text NOT NULL,
    retry_key text,
    start_key text,
    listener text,
    asked_key text,
    handing_until double precision DEFAULT 0 NOT NULL,
    whole_result text
);
CREATE TABLE public.seen (
    id text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.told (
    id bigint NOT NULL,
    chat text NOT NULL,
    at double precision NOT NULL,
    account text NOT NULL,
    text text NOT NULL,
    outside_text boolean NOT NULL
);
CREATE SEQUENCE public.told_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.told_id_seq OWNED BY public.told.id;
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
    error text DEFAULT ''::text NOT NULL,
    left_open boolean DEFAULT false NOT NULL,
    scheduled boolean DEFAULT false NOT NULL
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
    at double precision NOT NULL,
    with_code boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.calls ALTER COLUMN arrival SET DEFAULT nextval('public.new_calls_arrival_seq'::regclass);
ALTER TABLE ONLY public.notes ALTER COLUMN arrival SET DEFAULT nextval('public.notes_arrival_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.told ALTER COLUMN id SET DEFAULT nextval('public.told_id_seq'::regclass);
ALTER TABLE ONLY public.turns ALTER COLUMN arrival SET DEFAULT nextval('public.turns_arrival_seq'::regclass);
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (1, 1798752086.8132708, 'requested', 'telegram:102', 'telegram:102', 'telegram:102', 'ledger_pay', '583b9ae9444c6f6c4ebc0e39', '{"arguments": {"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}, "name": "User102", "origin": "turn", "title": "ledger_pay payee=\"Cy\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}', 'aff66cb05a162caef181c72d417387b23a854ea9e453cbe4742ce166b8ce45ca');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (2, 1798752086.9814117, 'voted', 'telegram:1', 'telegram:102', 'telegram:102', 'ledger_pay', '583b9ae9444c6f6c4ebc0e39', '{"vote": "approve", "name": "User1", "with_code": false}', '89c972672aafbc75cde062dbd0e27b414b1ef2a0fc96f444bfad16aebce81f46');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (3, 1798752087.0630102, 'voted', 'telegram:2', 'telegram:102', 'telegram:102', 'ledger_pay', '583b9ae9444c6f6c4ebc0e39', '{"vote": "approve", "name": "User2", "with_code": false}', '8efa582188e872b5df07ecd4685586f5a0fd6e1e90d59bba1982638be66a6e5a');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (4, 1798752087.0630102, 'approved', '', 'telegram:102', 'telegram:102', 'ledger_pay', '583b9ae9444c6f6c4ebc0e39', '{"by": ["telegram:1", "telegram:2"]}', 'eabf5070a9479ab1ff474cceb8162ad1cd0a587ecdcdcfe270291aa5b7adf13d');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (5, 1798752087.2039084, 'started', '', 'telegram:102', 'telegram:102', 'ledger_pay', '583b9ae9444c6f6c4ebc0e39', '{}', '86d17af1d4216ba0a262645a544f7117d0a20926b9f3b2317eea450b9df18488');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (6, 1798752087.3203135, 'requested', 'telegram:999', 'telegram:999', 'telegram:999', 'grant_access', 'ee490f4abf7ef5e89afb8fad', '{"arguments": {"account": "telegram:999"}, "name": "User999", "origin": "access", "title": "Let \"telegram:999\" use this bot", "tool_approvals": 1, "exposed": false, "needed": 1, "verdict": {"quorums": [[{"role": "admin", "count": 1, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]]}, "policy": ""}', 'a16f0c9453e1e79317d492a04f6734a36588c04b8e04c48142cd8a26f529e48c');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (7, 1798752087.5859945, 'requested', 'slack:UUSER', 'slack:UUSER', 'slack:CJOINED/1798752087.500001', 'ledger_pay', '0584241edb384d06521c650e', '{"arguments": {"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "UUSER", "origin": "turn", "title": "ledger_pay payee=\"Dee\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}', 'cf02da744b90145f25182b1450457e0a0576cf15054ce8685745d738dc2f2211');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (8, 1798752087.5607212, 'requested', 'telegram:101', 'telegram:101', 'telegram:101', 'ledger_pay', '5ca25e3557ace2fb568f2a01', '{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User101", "origin": "turn", "title": "ledger_pay payee=\"Ann\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": true, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}', 'df8c9482e327c93728ae01fd8721d223d86e693f90e498052475402551ef9f22');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (9, 1798752088.017975, 'voted', 'telegram:1', 'telegram:101', 'telegram:101', 'ledger_pay', '5ca25e3557ace2fb568f2a01', '{"vote": "approve", "name": "User1", "with_code": false}', '09081fbb369dc88d646e2aa8fa15fa1cb25ba9d83048c998b7617e2cea976ba9');
INSERT INTO public.audit (id, at, event, actor, requester, chat, tool, call, detail, hash) VALUES (10, 1798752088.1982522, 'requested', 'telegram:105', 'telegram:105', 'telegram:105', 'ledger_pay', 'cf9f068ac1e65f8b44337e7d', '{"arguments": {"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User105", "origin": "turn", "title": "ledger_pay payee=\"Bob\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}', 'd1841ac79975261d966768b841f88da51e72ba2b6844d146bd4b66e22f16765a');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (1, '286c83717b132f583c4490db', 'turn', '01a2cdfaa99d98d6b4cf939cc230190bbd14', 0, 'telegram:101', 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'question1x Look up plum, 李子.', 'slow_lookup', '{"key": "plum", "seconds": 0.0}', '0f48a6cf329621abd3e495a4240ee9790f48a6cf329621abd3e495a4240ee979', 'done', 'receiptplum', 0, '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}', '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}', true, false, 1, 1798752086.4959104, 0, 1798838486.4959104, '', 0, 'null', '', 1798752086.4959104, 1798752086.515343, false, '', true, false, 0, '[]', 'null', '', '{"template":"","values":{}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (2, 'e57d0eb8c50e97763fba0c1b', 'turn', '01a2cdfaaa46b6c0e6e882aecd9fb1f35629', 0, 'telegram:101', 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'question5x', 'set_reminder', '{"text": "Water the plants", "when": "PT2H", "repeat": "none"}', 'fca5daaba9a1b7f7496639c7035c77b3fca5daaba9a1b7f7496639c7035c77b3', 'done', 'Reminder e57d0eb8 is set for 2026-12-31 23:21 UTC, and the person has been told.', 0, '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}', '{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}', false, false, 1, 1798752086.6579952, 0, 1798838486.6579952, '', 0, '{"own_words":"question5x","linked":[],"sources":{},"private":[]}', '', 1798752086.670944, 1798752086.6892653, false, '', true, false, 0, '[]', 'null', '', '{"template":"","values":{}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (5, '0584241edb384d06521c650e', 'turn', '01a2cdfaad82174f84523f8ab4da00c8b669', 0, 'slack:CJOINED/1798752087.500001', 'slack:UUSER', '{"platform":"slack","room":"CJOINED","thread":"1798752087.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}', '{"account":"slack:UUSER","name":"UUSER","language":"en"}', 'question12x', 'ledger_pay', '{"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}', 'd94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', false, false, 0, 1798752087.5859945, 1798816887.5859945, 1798838487.5859945, '', 0, 'null', '', NULL, NULL, false, '', true, false, 0, '[]', 'null', '', '{"template":"","values":{}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (7, 'cf9f068ac1e65f8b44337e7d', 'turn', '01a2cdfab012c449983192ee3293021ad663', 0, 'telegram:105', 'telegram:105', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', '{"account":"telegram:105","name":"User105","language":"en"}', 'question19x', 'ledger_pay', '{"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}', 'd94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', false, false, 0, 1798752088.1982522, 1798816888.1982522, 1798838488.1982522, '', 0, 'null', '', NULL, NULL, false, '', true, false, 0, '[]', 'null', '', '{"template":"","values":{}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (3, '583b9ae9444c6f6c4ebc0e39', 'turn', '01a2cdfaaaf8871a30f89928c6f15670d15f', 0, 'telegram:102', 'telegram:102', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', '{"account":"telegram:102","name":"User102","language":"en"}', 'question9x', 'ledger_pay', '{"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}', 'd94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb', 'running', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', false, false, 1, 1798752086.8132708, 0, 1798838486.8132708, 'User1 (telegram:1), User2 (telegram:2)', 1798752087.0630102, 'null', '', 1798752087.2039084, 1798752087.2039084, false, '', true, false, 0, '[]', 'null', '', '{"template":"","values":{}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (4, 'ee490f4abf7ef5e89afb8fad', 'access', 'ce67713cedfbb023697e6f80', 0, 'telegram:999', 'telegram:999', '{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}', '{"account":"telegram:999","name":"User999","language":"en"}', '', 'grant_access', '{"account": "telegram:999"}', '', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":[]}', '{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":[]}', false, false, 0, 1798752087.3203135, 1798816887.3203135, 1798838487.3203135, '', 0, 'null', '', NULL, NULL, false, '', true, false, 0, '[]', 'null', '', '{"template":"Let {account} use this bot","values":{"account":"\"telegram:999\""}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.calls (arrival, id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result, tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at, exposure, preview, started_at, changed_at, unresolved, resolved_by, was_valid, idempotent, checks, edits, pending_edit, replaced_by, title, amount, currency, escalated_to, terms) VALUES (6, '5ca25e3557ace2fb568f2a01', 'turn', '01a2cdfaad5a643899b68c2339e170e9f3df', 0, 'telegram:101', 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'question13x', 'ledger_pay', '{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}', 'd94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb', 'waiting', '', 1, '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', '{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}', false, false, 0, 1798752087.5607212, 1798816887.5607212, 1798838487.5607212, '', 0, '{"own_words":"question13x","linked":[],"sources":{},"private":[]}', '', NULL, NULL, false, '', true, false, 0, '[]', 'null', '', '{"template":"","values":{}}', NULL, NULL, '', '{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('be6a6eb846fec6d3c7ec8d41', '583b9ae9444c6f6c4ebc0e39', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798752086.500000', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('b2fdd3c86dd2b89a0d51b193', '583b9ae9444c6f6c4ebc0e39', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', 'en', false, true, false, '102/7', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('9cc40ccfb90f1885b670e42b', '583b9ae9444c6f6c4ebc0e39', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/8', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('dd0012d614590b3df0471413', '583b9ae9444c6f6c4ebc0e39', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/10', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('997678df3f946228fe22d7f8', 'ee490f4abf7ef5e89afb8fad', '{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}', 'en', false, true, false, '999/16', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('139c9f145e4dc7b42fe92592', 'ee490f4abf7ef5e89afb8fad', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798752087.500008', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('5f2367a30c5142b73d0b371c', 'ee490f4abf7ef5e89afb8fad', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/17', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('71735e26069fe745dc265891', 'ee490f4abf7ef5e89afb8fad', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/18', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('3b5b80dce63b93868b4df943', '0584241edb384d06521c650e', '{"platform":"slack","room":"CJOINED","thread":"1798752087.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}', 'en', true, true, false, 'CJOINED/1798752087.500009', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('ffabb1f40c4c81b8c573e9f4', '0584241edb384d06521c650e', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798752087.500010', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('b33cc1a4c671b7adc2351668', '0584241edb384d06521c650e', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/19', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('a9e0dc582fb15fe4c7a3afab', '5ca25e3557ace2fb568f2a01', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'en', false, true, false, '101/21', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('7a223ea8fe3505d8c447ae58', '0584241edb384d06521c650e', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/20', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('79ae3437a66bafc73fdca6ae', '5ca25e3557ace2fb568f2a01', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798752087.500011', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('938490c140a556f398aae399', '5ca25e3557ace2fb568f2a01', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '1/22', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('5b45bc8d06590423402f687d', '5ca25e3557ace2fb568f2a01', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '2/23', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('a03d89b1382792f19617b893', 'cf9f068ac1e65f8b44337e7d', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', 'en', false, true, false, '', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('2a2224756b1630a422380c45', 'cf9f068ac1e65f8b44337e7d', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('603b9a8200086082bd262b2d', 'cf9f068ac1e65f8b44337e7d', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, '', NULL);
INSERT INTO public.cards (id, call, route, language, can_decide, can_cancel, undelivered, ref, offer) VALUES ('ced1aea6815f4c37df825515', 'cf9f068ac1e65f8b44337e7d', '{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', 'en', true, false, false, 'DUADMIN/1798752089.500012', NULL);
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:999', 'telegram', 0, '', 0, 0, '', '', 1798816887.3203135, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('slack:CJOINED/1798752087.500001', 'slack', 1, '', 0, 0, '', '', 1798816887.5859945, 1798752087.500001, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:101', 'telegram', 3, '', 0, 0, '', '', 1798816887.5607212, 0, true, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:104', 'telegram', 1, '', 0, 0, '', '', NULL, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:105', 'telegram', 1, '', 0, 0, '', '', 1798816888.1982522, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:103', 'telegram', 1, '', 0, 0, '', '', 0, 0, false, '');
INSERT INTO public.chats (id, platform, "position", summary, summary_through, summary_after, timezone, preview_route, due_at, thread_read_until, exposed, model) VALUES ('telegram:102', 'telegram', 1, '', 0, 0, '', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', 0, 0, false, '');
INSERT INTO public.copied (at) VALUES (1798752090.7636223);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:102', 11);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:999', 17);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:999', 21);
INSERT INTO public.leases (job, token) VALUES ('turns slack:CJOINED/1798752087.500001', 23);
INSERT INTO public.leases (job, token) VALUES ('outbox slack:CJOINED/1798752087.500001', 24);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:101', 29);
INSERT INTO public.leases (job, token) VALUES ('outbox slack:UADMIN', 31);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:101', 30);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:1', 32);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:2', 33);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:104', 34);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:105', 35);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:104', 36);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:105', 37);
INSERT INTO public.leases (job, token) VALUES ('turns telegram:103', 38);
INSERT INTO public.leases (job, token) VALUES ('outbox telegram:102', 39);
INSERT INTO public.migrations (number) VALUES (1);
INSERT INTO public.migrations (number) VALUES (2);
INSERT INTO public.migrations (number) VALUES (3);
INSERT INTO public.migrations (number) VALUES (4);
INSERT INTO public.migrations (number) VALUES (5);
INSERT INTO public.migrations (number) VALUES (6);
INSERT INTO public.migrations (number) VALUES (7);
INSERT INTO public.migrations (number) VALUES (8);
INSERT INTO public.migrations (number) VALUES (9);
INSERT INTO public.migrations (number) VALUES (10);
INSERT INTO public.migrations (number) VALUES (11);
INSERT INTO public.migrations (number) VALUES (12);
INSERT INTO public.migrations (number) VALUES (13);
INSERT INTO public.migrations (number) VALUES (14);
INSERT INTO public.migrations (number) VALUES (15);
INSERT INTO public.migrations (number) VALUES (16);
INSERT INTO public.migrations (number) VALUES (17);
INSERT INTO public.migrations (number) VALUES (18);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (29, 'telegram:101', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"card":"a9e0dc582fb15fe4c7a3afab","kind":"card_edit"}', 0, 1, 1798752118.1575632, 'telegram:101', false);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (33, 'telegram:104', '{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}', '{"markdown":"Written **before** the upgrade. answer18x","kind":"answer"}', 0, 1, 1798752118.2068844, 'telegram:104', false);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (36, 'telegram:1', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"2a2224756b1630a422380c45","kind":"card"}', 0, 0, 0, 'telegram:105', true);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (37, 'telegram:2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"603b9a8200086082bd262b2d","kind":"card"}', 0, 0, 0, 'telegram:105', true);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (34, 'telegram:105', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', '{"card":"a03d89b1382792f19617b893","kind":"card"}', 0, 1, 1798752118.2572002, 'telegram:105', false);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (31, 'telegram:1', '{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"938490c140a556f398aae399","kind":"card_edit"}', 0, 1, 1798752118.9708402, 'telegram:101', true);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (32, 'telegram:2', '{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}', '{"card":"5b45bc8d06590423402f687d","kind":"card_edit"}', 0, 1, 1798752119.0145307, 'telegram:101', true);
INSERT INTO public.outbox (id, chat, route, body, parts_sent, attempts, due_at, account, is_unasked) VALUES (38, 'telegram:102', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', '{"markdown":"Running `ledger_pay`…","kind":"preview"}', 0, 1, 1798752120.3498163, 'telegram:102', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('slack:UADMIN', 'UADMIN', '', 'none', '', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('telegram:101', 'User101', 'en', 'none', '', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('telegram:102', 'User102', 'en', 'none', '', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('telegram:999', 'User999', 'en', 'none', 'ee490f4abf7ef5e89afb8fad', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('slack:UUSER', 'UUSER', 'en', 'none', '', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('telegram:104', 'User104', 'en', 'none', '', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('telegram:105', 'User105', 'en', 'none', '', false);
INSERT INTO public.people (account, name, language, access, access_request, suspended) VALUES ('telegram:103', 'User103', 'en', 'none', '', false);
INSERT INTO public.reminders (id, chat, platform, route, owner, text, first, timezone, due_at, repeat, task, run, failures, paused, outside_text) VALUES ('e57d0eb8c50e97763fba0c1b', 'telegram:101', 'telegram', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', '{"account":"telegram:101","name":"User101","language":"en"}', 'Water the plants', '2026-12-31T23:21:26.681192', 'UTC', 1798759286.681192, 'none', NULL, NULL, 0, false, true);
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaa99d98d6b4cf939cc230190bbd14', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaa99d98d6b4cf939cc230190bbd14', 1, 'answer1x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaaa46b6c0e6e882aecd9fb1f35629', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaaa46b6c0e6e882aecd9fb1f35629', 1, 'answer5x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaaaf8871a30f89928c6f15670d15f', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaad5a643899b68c2339e170e9f3df', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfaad82174f84523f8ab4da00c8b669', 0, '', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfab012c1da375679dc366093f5ccb8', 0, 'Written **before** the upgrade. answer18x', '{}');
INSERT INTO public.replies (turn, number, text, extra) VALUES ('01a2cdfab012c449983192ee3293021ad663', 0, '', '{}');
INSERT INTO public.seen (id, at) VALUES ('policy:1cab504ab31c010452555a29', 1798752086.319713);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/1', 1798752086.4178896);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/3', 1798752086.5901458);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/102/6', 1798752086.7727559);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:9', 1798752086.9814117);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:11', 1798752087.0630102);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/999/12', 1798752087.2864552);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:14', 1798752087.3203135);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/101/15', 1798752087.3745973);
INSERT INTO public.seen (id, at) VALUES ('slack:CJOINED/1798752087.500001', 1798752087.3974442);
INSERT INTO public.seen (id, at) VALUES ('telegram:press:24', 1798752088.017975);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/104/25', 1798752088.0649378);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/105/26', 1798752088.0651426);
INSERT INTO public.seen (id, at) VALUES ('telegram:7000000001/103/27', 1798752089.9067376);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (4, '01a2cdfaad5a643899b68c2339e170e9f3df', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'question13x', 'question13x', '[]', '[]', NULL, true, 3, 0, 0, 1798752087.3745973, 'question13x', false, false, '', NULL, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (1, '01a2cdfaa99d98d6b4cf939cc230190bbd14', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'question1x Look up plum, 李子.', 'question1x Look up plum, 李子.', '[]', '[]', NULL, false, 1, 1, 0, 1798752086.4178896, 'question1x Look up plum, 李子.', false, false, 'answered', 1798752086.5495565, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (2, '01a2cdfaaa46b6c0e6e882aecd9fb1f35629', 'telegram:101', 'telegram:101', '{"account":"telegram:101","name":"User101","language":"en"}', '{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}', 'question5x', 'question5x', '[]', '[]', NULL, false, 2, 1, 0, 1798752086.5901458, 'question5x', false, false, 'answered', 1798752086.7279913, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (3, '01a2cdfaaaf8871a30f89928c6f15670d15f', 'telegram:102', 'telegram:102', '{"account":"telegram:102","name":"User102","language":"en"}', '{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}', 'question9x', 'question9x', '[]', '[]', NULL, true, 1, 0, 0, 1798752086.7727559, 'question9x', false, false, '', NULL, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (5, '01a2cdfaad82174f84523f8ab4da00c8b669', 'slack:CJOINED/1798752087.500001', 'slack:UUSER', '{"account":"slack:UUSER","name":"UUSER","language":"en"}', '{"platform":"slack","room":"CJOINED","thread":"1798752087.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}', 'question12x', 'UUSER: question12x', '[]', '[]', NULL, true, 1, 0, 0, 1798752087.3974442, 'question12x', false, false, '', NULL, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (6, '01a2cdfab012c1da375679dc366093f5ccb8', 'telegram:104', 'telegram:104', '{"account":"telegram:104","name":"User104","language":"en"}', '{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}', 'question18x', 'question18x', '[]', '[]', NULL, false, 1, 1, 0, 1798752088.0649378, 'question18x', false, false, 'answered', 1798752088.1709125, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (7, '01a2cdfab012c449983192ee3293021ad663', 'telegram:105', 'telegram:105', '{"account":"telegram:105","name":"User105","language":"en"}', '{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}', 'question19x', 'question19x', '[]', '[]', NULL, true, 1, 0, 0, 1798752088.0651426, 'question19x', false, false, '', NULL, '', false, false);
INSERT INTO public.turns (arrival, id, chat, account, sender, route, text, prompt, attachments, images, forced_tool, open, "position", attempts, due_at, created_at, own_words, outside_text, erases_files, outcome, ended_at, error, left_open, scheduled) VALUES (8, '01a2cdfab73873aca10d2b2f64a30bd9cf1a', 'telegram:103', 'telegram:103', '{"account":"telegram:103","name":"User103","language":"en"}', '{"platform":"telegram","room":"103","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:103"}', 'question23x Are you there?', 'question23x Are you there?', '[]', '[]', NULL, true, 1, 1, 0, 1798752089.9067376, 'question23x Are you there?', false, false, '', NULL, '', false, false);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaa99d98d6b4cf939cc230190bbd14', '01a2cdfaa9d82593b26a0a8f7db6ff148365', 'telegram:101', 20818, 1798752086.4959104, 152, '127.0.0.1', 'scripted', 102, 0, 0.008037081000111357);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaa99d98d6b4cf939cc230190bbd14', '01a2cdfaaa0fd63b57328ac2cacabe8c786e', 'telegram:101', 20818, 1798752086.5495565, 156, '127.0.0.1', 'scripted', 106, 0, 0.010109562000252481);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaaa46b6c0e6e882aecd9fb1f35629', '01a2cdfaaa7c288220ac401bc277fd844245', 'telegram:101', 20818, 1798752086.6579952, 161, '127.0.0.1', 'scripted', 111, 0, 0.0023927709999043145);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaaa46b6c0e6e882aecd9fb1f35629', '01a2cdfaaac75472612cc80e74cbadaebd75', 'telegram:101', 20818, 1798752086.7279913, 181, '127.0.0.1', 'scripted', 131, 0, 0.008365857000171673);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaaaf8871a30f89928c6f15670d15f', '01a2cdfaab179e1891aee4c6fa77d4eaf63b', 'telegram:102', 20818, 1798752086.8132708, 148, '127.0.0.1', 'scripted', 98, 0, 0.006124678999185562);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaad5a643899b68c2339e170e9f3df', '01a2cdfaadfc4d9abad7359eb06ec7b96a40', 'telegram:101', 20818, 1798752087.5607212, 186, '127.0.0.1', 'scripted', 136, 0, 0.02812683100000868);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfaad82174f84523f8ab4da00c8b669', '01a2cdfaae1af2a7dfe2461cb34351088d8c', 'slack:UUSER', 20818, 1798752087.5859945, 158, '127.0.0.1', 'scripted', 108, 0, 0.00940396999976656);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfab012c1da375679dc366093f5ccb8', '01a2cdfab06a722cd0dbacaec4df56834bc3', 'telegram:104', 20818, 1798752088.1709125, 148, '127.0.0.1', 'scripted', 98, 0, 0.0069071249999979045);
INSERT INTO public.usage (turn, id, account, day, at, tokens, host, model, input, cached, seconds) VALUES ('01a2cdfab012c449983192ee3293021ad663', '01a2cdfab084cb620dafb627895798b9cbe5', 'telegram:105', 20818, 1798752088.1982522, 148, '127.0.0.1', 'scripted', 98, 0, 0.0026653510003598058);
INSERT INTO public.votes (call, account, name, at, with_code) VALUES ('583b9ae9444c6f6c4ebc0e39', 'telegram:1', 'User1', 1798752086.9814117, false);
INSERT INTO public.votes (call, account, name, at, with_code) VALUES ('583b9ae9444c6f6c4ebc0e39', 'telegram:2', 'User2', 1798752087.0630102, false);
INSERT INTO public.votes (call, account, name, at, with_code) VALUES ('5ca25e3557ace2fb568f2a01', 'telegram:1', 'User1', 1798752088.017975, false);
SELECT pg_catalog.setval('public.audit_id_seq', 10, true);
SELECT pg_catalog.setval('public.new_calls_arrival_seq', 7, true);
SELECT pg_catalog.setval('public.notes_arrival_seq', 1, false);
SELECT pg_catalog.setval('public.outbox_id_seq', 38, true);
SELECT pg_catalog.setval('public.told_id_seq', 1, false);
SELECT pg_catalog.setval('public.turns_arrival_seq', 8, true);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.chats
    ADD CONSTRAINT chats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.enrolments
    ADD CONSTRAINT enrolments_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.fruitless
    ADD CONSTRAINT fruitless_pkey PRIMARY KEY (account, kind);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.heartbeats
    ADD CONSTRAINT heartbeats_pkey PRIMARY KEY (served);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (call, counter);
ALTER TABLE ONLY public.home_tabs
    ADD CONSTRAINT home_tabs_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.limit_currencies
    ADD CONSTRAINT limit_currencies_pkey PRIMARY KEY (counter, currency);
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
ALTER TABLE ONLY public.prompts
    ADD CONSTRAINT prompts_pkey PRIMARY KEY (ref);
ALTER TABLE ONLY public.reminders
    ADD CONSTRAINT reminders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.replies
    ADD CONSTRAINT replies_pkey PRIMARY KEY (turn, number);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (chat);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (call);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_retry_key_key UNIQUE (retry_key);
ALTER TABLE ONLY public.seen
    ADD CONSTRAINT seen_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.told
    ADD CONSTRAINT told_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (counter, per, at);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_id_key UNIQUE (id);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (arrival);
CREATE INDEX audit_of_call ON public.audit USING btree (call, id);
CREATE INDEX audit_restores ON public.audit USING btree (at) WHERE (event = 'restored'::text);
CREATE INDEX calls_of_origin ON public.calls USING btree (origin, batch);
CREATE INDEX calls_unresolved ON public.calls USING btree (tool) WHERE unresolved;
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
CREATE INDEX home_tabs_due ON public.home_tabs USING btree (platform, due_at);
CREATE INDEX notes_of_account ON public.notes USING btree (account);
CREATE INDEX outbox_of_chat ON public.outbox USING btree (chat, id);
CREATE INDEX reminders_due ON public.reminders USING btree (platform, due_at);
CREATE INDEX reminders_of_chat ON public.reminders USING btree (chat, due_at);
CREATE INDEX reminders_running ON public.reminders USING btree (platform) WHERE (run IS NOT NULL);
CREATE INDEX requests_of_asked_key ON public.requests USING btree (asked_key) WHERE (asked_key IS NOT NULL);
CREATE INDEX requests_of_listener ON public.requests USING btree (listener) WHERE (listener IS NOT NULL);
CREATE INDEX requests_with_whole_result ON public.requests USING btree (call) WHERE (whole_result IS NOT NULL);
CREATE INDEX seen_age ON public.seen USING btree (at);
CREATE INDEX told_of_chat ON public.told USING btree (chat, id);
CREATE INDEX turns_age ON public.turns USING btree (created_at);
CREATE INDEX turns_history ON public.turns USING btree (chat, "position");
CREATE INDEX turns_open ON public.turns USING btree (chat, arrival) WHERE open;
CREATE INDEX turns_open_by_account ON public.turns USING btree (account) WHERE open;
CREATE INDEX usage_of_day ON public.usage USING btree (day, account);
CREATE INDEX votes_of_account ON public.votes USING btree (account, at);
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
INSERT INTO public.procrastinate_workers (id, last_heartbeat) OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 21:21:30.345178+00');
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (11, 'telegram', 'work', 0, 'turns telegram:102', 'turns telegram:102', '{}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs (id, queue_name, task_name, priority, lock, queueing_lock, args, status, scheduled_at, attempts, abort_requested, worker_id) VALUES (38, 'telegram', 'work', 0, 'turns telegram:103', 'turns telegram:103', '{}', 'doing', NULL, 0, false, 1);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 39, true);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, true);
