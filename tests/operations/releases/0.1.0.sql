BEGIN TRANSACTION;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at DOUBLE PRECISION NOT NULL,
    event TEXT NOT NULL,
    actor TEXT NOT NULL,
    requester TEXT NOT NULL,
    chat TEXT NOT NULL,
    tool TEXT NOT NULL,
    call TEXT NOT NULL,
    detail TEXT NOT NULL
);
INSERT INTO "audit" VALUES(1,1.79823654609354305266e+09,'requested','telegram:101','telegram:101','telegram:101','ledger_pay','9c36af75b4fa542ccad7d790','{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 1}');
CREATE TABLE calls (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    reply INTEGER NOT NULL,
    chat TEXT NOT NULL,
    requester TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    state TEXT NOT NULL CHECK (
        state IN ('waiting', 'ready', 'running', 'done', 'failed', 'denied', 'expired', 'withdrawn', 'unknown')
    ),
    result TEXT NOT NULL,
    needed INTEGER NOT NULL,
    repeatable BOOLEAN NOT NULL,
    fingerprint TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    due_at DOUBLE PRECISION NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "calls" VALUES(1,'ab3c2ac1d5026f7db8731861','10c32d999bd09214fb7eb3ec',0,'telegram:101','telegram:101','slow_lookup','{"key": "plum", "seconds": 0.0}','done','receiptplum',0,1,'994cb386ca6f368fa46ab7c8f37f7a69',1,0.0,0.0,'',0.0);
INSERT INTO "calls" VALUES(2,'ccac68e003c15e0eadf984e6','7762459743c02e61191691a6',0,'telegram:101','telegram:101','set_reminder','{"text": "Water the plants", "when": "PT2H", "repeat": "none"}','done','Reminder ccac68e0 is set for 2026-12-26 00:09 UTC, and the person has been told.',0,0,'67646932d48af16431b96b4404c4abec',1,0.0,0.0,'',0.0);
INSERT INTO "calls" VALUES(3,'9c36af75b4fa542ccad7d790','6c2a9cbf925d942d484df8f7',0,'telegram:101','telegram:101','ledger_pay','{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}','waiting','',1,0,'dedfb9ddf3215f6f82d0ed20f63dca56',0,1.79830134609354305263e+09,1.79832294609354305259e+09,'',0.0);
CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    call TEXT NOT NULL,
    route TEXT NOT NULL,
    language TEXT NOT NULL,
    can_decide BOOLEAN NOT NULL,
    can_cancel BOOLEAN NOT NULL,
    undelivered BOOLEAN NOT NULL DEFAULT FALSE,
    ref TEXT NOT NULL DEFAULT ''
);
INSERT INTO "cards" VALUES('267ef10d4d20ee04a6545694','9c36af75b4fa542ccad7d790','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',0,1,0,'101/1006');
INSERT INTO "cards" VALUES('6d52a16ccae0f38e3a2c1d72','9c36af75b4fa542ccad7d790','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'1/1007');
CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    position BIGINT NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    summary_through BIGINT NOT NULL DEFAULT 0,
    
    summary_after BIGINT NOT NULL DEFAULT 0,
    timezone TEXT NOT NULL DEFAULT '',
    preview_route TEXT NOT NULL DEFAULT '',
    
    
    due_at DOUBLE PRECISION
);
INSERT INTO "chats" VALUES('telegram:101','telegram',3,'',0,0,'','',1.79830134609354305263e+09);
CREATE TABLE copied (at DOUBLE PRECISION);
CREATE TABLE migrations (number INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
CREATE TABLE moved_rooms (room TEXT PRIMARY KEY, first_room TEXT NOT NULL);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    route TEXT NOT NULL,
    body TEXT NOT NULL,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE TABLE people (
    account TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    language TEXT NOT NULL,
    access TEXT NOT NULL DEFAULT 'none' CHECK (access IN ('none', 'granted', 'revoked')),
    access_request TEXT NOT NULL DEFAULT ''
);
INSERT INTO "people" VALUES('telegram:101','User101','en','none','');
CREATE TABLE previews (chat TEXT PRIMARY KEY, ref TEXT NOT NULL);
CREATE TABLE reminders (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    platform TEXT NOT NULL,
    route TEXT NOT NULL,
    owner TEXT NOT NULL,
    text TEXT NOT NULL,
    first TEXT NOT NULL,
    timezone TEXT NOT NULL,
    every_days INTEGER NOT NULL,
    due_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "reminders" VALUES('ccac68e003c15e0eadf984e6','telegram:101','telegram','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"account":"telegram:101","name":"User101","language":"en"}','Water the plants','2026-12-26T00:09:06.050072','UTC',0,1.79824374605007195472e+09);
CREATE TABLE replies (
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    extra TEXT NOT NULL,
    PRIMARY KEY (turn, number)
);
INSERT INTO "replies" VALUES('10c32d999bd09214fb7eb3ec',0,'','{}');
INSERT INTO "replies" VALUES('10c32d999bd09214fb7eb3ec',1,'answer1x','{}');
INSERT INTO "replies" VALUES('7762459743c02e61191691a6',0,'','{}');
INSERT INTO "replies" VALUES('7762459743c02e61191691a6',1,'answer5x','{}');
INSERT INTO "replies" VALUES('6c2a9cbf925d942d484df8f7',0,'','{}');
CREATE TABLE seen (id TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
INSERT INTO "seen" VALUES('telegram:7000000001/101/1000',1.79823654577426934246e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/1002',1.7982365460136249066e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/1005',1.79823654608236217495e+09);
CREATE TABLE turns (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    chat TEXT NOT NULL REFERENCES chats (id),
    account TEXT NOT NULL,
    sender TEXT NOT NULL,
    route TEXT NOT NULL,
    text TEXT NOT NULL,
    prompt TEXT NOT NULL,
    attachments TEXT NOT NULL,
    images TEXT NOT NULL DEFAULT '[]',
    forced_tool TEXT,
    open BOOLEAN NOT NULL,
    position BIGINT NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at DOUBLE PRECISION NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "turns" VALUES(1,'10c32d999bd09214fb7eb3ec','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','question1x Look up plum, 李子.','question1x Look up plum, 李子.','[]','[]',NULL,0,1,1,0.0,1.79823654577426934246e+09);
INSERT INTO "turns" VALUES(2,'7762459743c02e61191691a6','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','question5x','question5x','[]','[]',NULL,0,2,1,0.0,1.7982365460136249066e+09);
INSERT INTO "turns" VALUES(3,'6c2a9cbf925d942d484df8f7','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','question9x','question9x','[]','[]',NULL,1,3,0,0.0,1.79823654608236217495e+09);
CREATE TABLE usage (account TEXT NOT NULL, day INTEGER NOT NULL, tokens BIGINT NOT NULL, PRIMARY KEY (account, day));
INSERT INTO "usage" VALUES('telegram:101',20812,869);
CREATE TABLE votes (
    call TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (call, account)
);
CREATE INDEX chats_due ON chats (platform, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX turns_history ON turns (chat, position);
CREATE INDEX turns_open ON turns (chat, arrival) WHERE open;
CREATE INDEX turns_open_by_account ON turns (account) WHERE open;
CREATE INDEX turns_age ON turns (created_at);
CREATE INDEX calls_of_reply ON calls (turn, reply);
CREATE INDEX calls_unsettled ON calls (chat, arrival) WHERE state IN ('waiting', 'ready', 'running');
CREATE INDEX calls_waiting ON calls (arrival) WHERE state = 'waiting';
CREATE INDEX calls_waiting_by_requester ON calls (requester, arrival) WHERE state = 'waiting';
CREATE INDEX cards_of_call ON cards (call);
CREATE INDEX cards_by_ref ON cards (ref);
CREATE INDEX outbox_of_chat ON outbox (chat, id);
CREATE INDEX seen_age ON seen (at);
CREATE INDEX reminders_of_chat ON reminders (chat, due_at);
CREATE INDEX reminders_due ON reminders (platform, due_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',3);
INSERT INTO "sqlite_sequence" VALUES('calls',3);
INSERT INTO "sqlite_sequence" VALUES('outbox',5);
INSERT INTO "sqlite_sequence" VALUES('audit',1);
COMMIT;
