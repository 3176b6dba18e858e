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
, hash TEXT NOT NULL DEFAULT '');
INSERT INTO "audit" VALUES(1,1.798542195430257082e+09,'requested','telegram:102','telegram:102','telegram:102','ledger_pay','0c452f580ee17fb60edee20a','{"arguments": {"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}, "name": "User102", "origin": "turn", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}','34301b2f17194166eeaffd35c972916e5f93ad2c9fda52a4d85823130053dbba');
INSERT INTO "audit" VALUES(2,1.79854219544533300398e+09,'voted','telegram:1','telegram:102','telegram:102','ledger_pay','0c452f580ee17fb60edee20a','{"vote": "approve", "name": "User1"}','88070782be6ff49ea479e0311da7454561ed16e2551bab9dcfea45f7e7ad66da');
INSERT INTO "audit" VALUES(3,1.79854219545522379876e+09,'voted','telegram:2','telegram:102','telegram:102','ledger_pay','0c452f580ee17fb60edee20a','{"vote": "approve", "name": "User2"}','7b9bc601f8d34e1adad5ca22d6e2a9f45a6a8ebf7a4901813ba7cb40e053ac2f');
INSERT INTO "audit" VALUES(4,1.79854219545522379876e+09,'approved','','telegram:102','telegram:102','ledger_pay','0c452f580ee17fb60edee20a','{"by": ["telegram:1", "telegram:2"]}','5a54149a0e4d518972fd21d96bd95774f9f73ec23abed0b69e70db4973e3b576');
INSERT INTO "audit" VALUES(5,1.79854219546429681779e+09,'started','','telegram:102','telegram:102','ledger_pay','0c452f580ee17fb60edee20a','{}','11c2eff7ddf17fe82e905dea2945428d2febe7107d90cbd234f512745037f77d');
INSERT INTO "audit" VALUES(6,1.79854219547710585591e+09,'requested','telegram:999','telegram:999','telegram:999','grant_access','7bc6507f748f2d68db5ddef8','{"arguments": {"account": "telegram:999"}, "name": "User999", "origin": "access", "tool_approvals": 1, "exposed": false, "needed": 1, "verdict": {"quorums": [[{"role": "admin", "count": 1, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}','a6ee8e7dcd128b9b22d5d032abfb87c0ff33736e5c2e2bf5a4547291bc6a019d');
INSERT INTO "audit" VALUES(7,1.79854219551880240438e+09,'requested','telegram:101','telegram:101','telegram:101','ledger_pay','d48bf6b9cb076e84ca441f71','{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User101", "origin": "turn", "tool_approvals": 1, "exposed": true, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}','0c6fa4b67d8977d59cbc8f68f58a2338f6aa02911e554ed2c8409056d123f0c2');
INSERT INTO "audit" VALUES(8,1.79854219552626371381e+09,'requested','slack:UUSER','slack:UUSER','slack:CJOINED/1798542195.500001','ledger_pay','294c00a45a99d2c005ef2316','{"arguments": {"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "UUSER", "origin": "turn", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}','94ca69ca1e7fec7fe5e89e5ca51cd3cb28b9c64f8ca1cbe123bb49c0fc28dedf');
INSERT INTO "audit" VALUES(9,1.7985421964447789192e+09,'voted','telegram:1','telegram:101','telegram:101','ledger_pay','d48bf6b9cb076e84ca441f71','{"vote": "approve", "name": "User1"}','50f13655bf4a01a64ac7c047ab5659ef14092539578222bfe65145d1871cadde');
INSERT INTO "audit" VALUES(10,1.79854219647400736812e+09,'requested','telegram:105','telegram:105','telegram:105','ledger_pay','613f8f40d2d3d2a706cbd271','{"arguments": {"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User105", "origin": "turn", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": ""}]]}, "policy": ""}','5093c81da09521123f96430d1edbdf22d9264af4ce150267d44b863a2be9a32f');
CREATE TABLE audit_hashed (through BIGINT NOT NULL);
CREATE TABLE "calls" (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    origin_kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    batch INTEGER NOT NULL,
    chat TEXT NOT NULL,
    requester TEXT NOT NULL,
    route TEXT NOT NULL,
    sender TEXT NOT NULL,
    message TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL CHECK (
        state IN ('waiting', 'ready', 'running', 'done', 'failed', 'denied', 'expired', 'withdrawn', 'unknown')
    ),
    result TEXT NOT NULL,
    tool_approvals INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    latest TEXT NOT NULL,
    repeatable BOOLEAN NOT NULL,
    abandoned BOOLEAN NOT NULL DEFAULT FALSE,
    attempts INTEGER NOT NULL,
    created_at DOUBLE PRECISION NOT NULL,
    due_at DOUBLE PRECISION NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at DOUBLE PRECISION NOT NULL
, exposure TEXT NOT NULL DEFAULT '{}', preview TEXT DEFAULT '', started_at DOUBLE PRECISION, changed_at DOUBLE PRECISION);
INSERT INTO "calls" VALUES(1,'d9687987381c0e978d7b7d55','turn','01a2c177fa9462362a424e8b5a42fe2972f1',0,'telegram:101','telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','question1x Look up plum, 李子.','slow_lookup','{"key": "plum", "seconds": 0.0}','0f48a6cf329621abd3e495a4240ee979','done','receiptplum',0,'{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',1,0,1,1.79854219537772870062e+09,0.0,1.79862859537772870068e+09,'',0.0,'null','',1.79854219537772870062e+09,1.79854219538124108319e+09);
INSERT INTO "calls" VALUES(2,'a14d46bf8f3d59917cb14f94','turn','01a2c177fac3c0981f3064313951b32e3f66',0,'telegram:101','telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','question5x','set_reminder','{"text": "Water the plants", "when": "PT2H", "repeat": "none"}','1eef33a564ff79edf78470378455bc01','done','Reminder a14d46bf is set for 2026-12-29 13:03 UTC, and the person has been told.',0,'{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',0,0,1,1.79854219540183496474e+09,0.0,1.79862859540183496476e+09,'',0.0,'{"own_words":"question5x","linked":[],"sources":{}}','',1.79854219540369296079e+09,1.79854219540720105174e+09);
INSERT INTO "calls" VALUES(3,'0c452f580ee17fb60edee20a','turn','01a2c177fade5082e1cff530f3b7b115f543',0,'telegram:102','telegram:102','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','{"account":"telegram:102","name":"User102","language":"en"}','question9x','ledger_pay','{"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}','d94b6f2d480a4670a7b9fec77a30c0eb','running','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',0,0,1,1.798542195430257082e+09,0.0,1.79862859543025708193e+09,'User1 (telegram:1), User2 (telegram:2)',1.79854219545522379876e+09,'null','',1.79854219546429681779e+09,1.79854219545522379876e+09);
INSERT INTO "calls" VALUES(4,'7bc6507f748f2d68db5ddef8','access','fe804ca6b62500217a3d1cd4',0,'telegram:999','telegram:999','{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}','{"account":"telegram:999","name":"User999","language":"en"}','','grant_access','{"account": "telegram:999"}','','waiting','',1,'{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',0,0,0,1.79854219547710585591e+09,1.79860699547710585597e+09,1.79862859547710585593e+09,'',0.0,'null','',NULL,NULL);
INSERT INTO "calls" VALUES(5,'d48bf6b9cb076e84ca441f71','turn','01a2c177fb2e9ae1e4ce2ded93aedfe7814d',0,'telegram:101','telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','question13x','ledger_pay','{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}','d94b6f2d480a4670a7b9fec77a30c0eb','waiting','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',0,0,0,1.79854219551880240438e+09,1.79860699551880240439e+09,1.7986285955188024044e+09,'',0.0,'{"own_words":"question13x","linked":[],"sources":{}}','',NULL,NULL);
INSERT INTO "calls" VALUES(6,'294c00a45a99d2c005ef2316','turn','01a2c177fb2f0b66d52fb4f0484e0568ee18',0,'slack:CJOINED/1798542195.500001','slack:UUSER','{"platform":"slack","room":"CJOINED","thread":"1798542195.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}','{"account":"slack:UUSER","name":"UUSER","language":"en"}','question12x','ledger_pay','{"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}','d94b6f2d480a4670a7b9fec77a30c0eb','waiting','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',0,0,0,1.79854219552626371381e+09,1.79860699552626371387e+09,1.79862859552626371383e+09,'',0.0,'null','',NULL,NULL);
INSERT INTO "calls" VALUES(7,'613f8f40d2d3d2a706cbd271','turn','01a2c177fee59e2f788cbd17f616fb737789',0,'telegram:105','telegram:105','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','{"account":"telegram:105","name":"User105","language":"en"}','question19x','ledger_pay','{"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}','d94b6f2d480a4670a7b9fec77a30c0eb','waiting','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"grant":"","granted_by":"","offers_grant":"","confirmation":false,"untyped":[],"loosened":false}',0,0,0,1.79854219647400736812e+09,1.79860699647400736804e+09,1.79862859647400736813e+09,'',0.0,'null','',NULL,NULL);
CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    call TEXT NOT NULL,
    route TEXT NOT NULL,
    language TEXT NOT NULL,
    can_decide BOOLEAN NOT NULL,
    can_cancel BOOLEAN NOT NULL,
    undelivered BOOLEAN NOT NULL DEFAULT FALSE,
    ref TEXT NOT NULL DEFAULT ''
, offer TEXT);
INSERT INTO "cards" VALUES('49bb456302537c0c24849f51','0c452f580ee17fb60edee20a','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','en',0,1,0,'102/7',NULL);
INSERT INTO "cards" VALUES('0325bd2673e1981340875b62','0c452f580ee17fb60edee20a','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798542195.500000',NULL);
INSERT INTO "cards" VALUES('d41586d9152ab457500799c8','0c452f580ee17fb60edee20a','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/8',NULL);
INSERT INTO "cards" VALUES('3f6572394e240002e63710f6','0c452f580ee17fb60edee20a','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/9',NULL);
INSERT INTO "cards" VALUES('874e12144f169ad1e1fbe613','7bc6507f748f2d68db5ddef8','{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}','en',0,1,0,'999/16',NULL);
INSERT INTO "cards" VALUES('6f86ba72b863d44524be4d6e','7bc6507f748f2d68db5ddef8','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798542195.500008',NULL);
INSERT INTO "cards" VALUES('02e63dc307c64f6808f03aab','7bc6507f748f2d68db5ddef8','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/17',NULL);
INSERT INTO "cards" VALUES('2ad80d66f170e0fdf3e64529','7bc6507f748f2d68db5ddef8','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/18',NULL);
INSERT INTO "cards" VALUES('c353c7fd5be2a868c77af3fb','d48bf6b9cb076e84ca441f71','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','en',0,1,0,'101/19',NULL);
INSERT INTO "cards" VALUES('c9ab9f18138e5a9ac676b7cd','d48bf6b9cb076e84ca441f71','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798542195.500009',NULL);
INSERT INTO "cards" VALUES('b16ac7bf450eda03df456b79','d48bf6b9cb076e84ca441f71','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/20',NULL);
INSERT INTO "cards" VALUES('e463b849da02ffcbadfd6528','d48bf6b9cb076e84ca441f71','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/21',NULL);
INSERT INTO "cards" VALUES('cddc90002dcf25c2e814590c','294c00a45a99d2c005ef2316','{"platform":"slack","room":"CJOINED","thread":"1798542195.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}','en',1,1,0,'CJOINED/1798542195.500010',NULL);
INSERT INTO "cards" VALUES('79a59b6d23d1f34533c990e0','294c00a45a99d2c005ef2316','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798542196.500011',NULL);
INSERT INTO "cards" VALUES('5f86d552a08441f98a52e08c','294c00a45a99d2c005ef2316','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/22',NULL);
INSERT INTO "cards" VALUES('2193c294eca9bb4248661ceb','294c00a45a99d2c005ef2316','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/23',NULL);
INSERT INTO "cards" VALUES('76cf13b481cd8befc80d3107','613f8f40d2d3d2a706cbd271','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','en',0,1,0,'',NULL);
INSERT INTO "cards" VALUES('b814e25868e8d3b2f4b1b3d3','613f8f40d2d3d2a706cbd271','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798542198.500012',NULL);
INSERT INTO "cards" VALUES('a5b6af9913383fc906cb85e1','613f8f40d2d3d2a706cbd271','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'',NULL);
INSERT INTO "cards" VALUES('767cd1361fbee2ceae867170','613f8f40d2d3d2a706cbd271','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'',NULL);
CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    position BIGINT NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    summary_through BIGINT NOT NULL DEFAULT 0,
    -- The summary holds nothing of the turns up to this position.
    summary_after BIGINT NOT NULL DEFAULT 0,
    timezone TEXT NOT NULL DEFAULT '',
    preview_route TEXT NOT NULL DEFAULT '',
    -- When the chat next needs a worker; NULL while it is idle. It stays in the past for as long as one works on
    -- it, so that after a crash the sweep finds it.
    due_at DOUBLE PRECISION
, thread_read_until DOUBLE PRECISION NOT NULL DEFAULT 0, exposed BOOLEAN NOT NULL DEFAULT FALSE, model TEXT NOT NULL DEFAULT '');
INSERT INTO "chats" VALUES('telegram:101','telegram',3,'',0,0,'','',1.79860699551880240439e+09,0.0,1,'');
INSERT INTO "chats" VALUES('telegram:102','telegram',1,'',0,0,'','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}',0.0,0.0,0,'');
INSERT INTO "chats" VALUES('telegram:999','telegram',0,'',0,0,'','',1.79860699547710585597e+09,0.0,0,'');
INSERT INTO "chats" VALUES('slack:CJOINED/1798542195.500001','slack',1,'',0,0,'','',1.79860699552626371387e+09,1.79854219550000095362e+09,0,'');
INSERT INTO "chats" VALUES('telegram:104','telegram',1,'',0,0,'','',NULL,0.0,0,'');
INSERT INTO "chats" VALUES('telegram:105','telegram',1,'',0,0,'','',1.79860699647400736804e+09,0.0,0,'');
INSERT INTO "chats" VALUES('telegram:103','telegram',1,'',0,0,'','',0.0,0.0,0,'');
CREATE TABLE copied (at DOUBLE PRECISION);
INSERT INTO "copied" VALUES(1.79854219888662648202e+09);
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    tool TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE holds (
    call TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    counter TEXT NOT NULL,
    per TEXT NOT NULL,
    amount TEXT NOT NULL,
    started_at DOUBLE PRECISION,
    PRIMARY KEY (call, counter)
);
CREATE TABLE leases (job TEXT PRIMARY KEY, token BIGINT NOT NULL);
CREATE TABLE migrations (number INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
INSERT INTO "migrations" VALUES(2);
INSERT INTO "migrations" VALUES(3);
INSERT INTO "migrations" VALUES(4);
INSERT INTO "migrations" VALUES(5);
INSERT INTO "migrations" VALUES(6);
INSERT INTO "migrations" VALUES(7);
INSERT INTO "migrations" VALUES(8);
CREATE TABLE moved_rooms (room TEXT PRIMARY KEY, first_room TEXT NOT NULL);
CREATE TABLE notes (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    text TEXT NOT NULL,
    exposed BOOLEAN NOT NULL
);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    route TEXT NOT NULL,
    body TEXT NOT NULL,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0
, account TEXT NOT NULL DEFAULT '');
INSERT INTO "outbox" VALUES(29,'telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"card":"c353c7fd5be2a868c77af3fb","kind":"card_edit"}',0,1,1.79854222646219372746e+09,'telegram:101');
INSERT INTO "outbox" VALUES(31,'telegram:1','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"b16ac7bf450eda03df456b79","kind":"card_edit"}',0,1,1.7985422274438991547e+09,'telegram:101');
INSERT INTO "outbox" VALUES(32,'telegram:2','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"e463b849da02ffcbadfd6528","kind":"card_edit"}',0,1,1.79854222744399356841e+09,'telegram:101');
INSERT INTO "outbox" VALUES(33,'telegram:104','{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}','{"markdown":"Written **before** the upgrade. answer18x","kind":"answer"}',0,1,1.79854222652592730521e+09,'telegram:104');
INSERT INTO "outbox" VALUES(34,'telegram:105','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','{"card":"76cf13b481cd8befc80d3107","kind":"card"}',0,1,1.79854222652690768236e+09,'telegram:105');
INSERT INTO "outbox" VALUES(36,'telegram:1','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"a5b6af9913383fc906cb85e1","kind":"card"}',0,0,0.0,'telegram:105');
INSERT INTO "outbox" VALUES(37,'telegram:2','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"767cd1361fbee2ceae867170","kind":"card"}',0,0,0.0,'telegram:105');
INSERT INTO "outbox" VALUES(38,'telegram:102','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','{"markdown":"Running `ledger_pay`…","kind":"preview"}',0,1,1.79854222858024549486e+09,'telegram:102');
CREATE TABLE people (
    account TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    language TEXT NOT NULL,
    access TEXT NOT NULL DEFAULT 'none' CHECK (access IN ('none', 'granted', 'revoked')),
    access_request TEXT NOT NULL DEFAULT ''
);
INSERT INTO "people" VALUES('telegram:101','User101','en','none','');
INSERT INTO "people" VALUES('telegram:102','User102','en','none','');
INSERT INTO "people" VALUES('telegram:999','User999','en','none','7bc6507f748f2d68db5ddef8');
INSERT INTO "people" VALUES('slack:UUSER','UUSER','en','none','');
INSERT INTO "people" VALUES('telegram:104','User104','en','none','');
INSERT INTO "people" VALUES('telegram:105','User105','en','none','');
INSERT INTO "people" VALUES('telegram:103','User103','en','none','');
CREATE TABLE policy (digest TEXT NOT NULL, text TEXT NOT NULL);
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
    due_at DOUBLE PRECISION NOT NULL
, repeat TEXT NOT NULL DEFAULT 'none', task TEXT, run TEXT, failures INTEGER NOT NULL DEFAULT 0, paused BOOLEAN NOT NULL DEFAULT FALSE);
INSERT INTO "reminders" VALUES('a14d46bf8f3d59917cb14f94','telegram:101','telegram','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','Water the plants','2026-12-29T13:03:15.405137','UTC',1.79854939540513706209e+09,'none',NULL,NULL,0,0);
CREATE TABLE replies (
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    extra TEXT NOT NULL,
    PRIMARY KEY (turn, number)
);
INSERT INTO "replies" VALUES('01a2c177fa9462362a424e8b5a42fe2972f1',0,'','{}');
INSERT INTO "replies" VALUES('01a2c177fa9462362a424e8b5a42fe2972f1',1,'answer1x','{}');
INSERT INTO "replies" VALUES('01a2c177fac3c0981f3064313951b32e3f66',0,'','{}');
INSERT INTO "replies" VALUES('01a2c177fac3c0981f3064313951b32e3f66',1,'answer5x','{}');
INSERT INTO "replies" VALUES('01a2c177fade5082e1cff530f3b7b115f543',0,'','{}');
INSERT INTO "replies" VALUES('01a2c177fb2e9ae1e4ce2ded93aedfe7814d',0,'','{}');
INSERT INTO "replies" VALUES('01a2c177fb2f0b66d52fb4f0484e0568ee18',0,'','{}');
INSERT INTO "replies" VALUES('01a2c177fee42b4b7e85a14287ed70f61c79',0,'Written **before** the upgrade. answer18x','{}');
INSERT INTO "replies" VALUES('01a2c177fee59e2f788cbd17f616fb737789',0,'','{}');
CREATE TABLE requests (
    call TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    -- Of an action's Idempotency-Key, or of an MCP call's tool and arguments until its outcome has been handed over.
    retry_key TEXT UNIQUE,
    -- Of the Idempotency-Key that an action was started with.
    start_key TEXT,
    -- Of the id of the MCP request that waits for the outcome.
    listener TEXT
);
CREATE TABLE seen (id TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
INSERT INTO "seen" VALUES('telegram:7000000001/101/1',1.79854219534845852852e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/3',1.79854219539483165739e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/102/6',1.79854219542246294019e+09);
INSERT INTO "seen" VALUES('telegram:press:10',1.79854219544533300398e+09);
INSERT INTO "seen" VALUES('telegram:press:11',1.79854219545522379876e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/999/12',1.79854219547066450117e+09);
INSERT INTO "seen" VALUES('telegram:press:14',1.79854219547710585591e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/15',1.7985421955018107891e+09);
INSERT INTO "seen" VALUES('slack:CJOINED/1798542195.500001',1.7985421955034313202e+09);
INSERT INTO "seen" VALUES('telegram:press:24',1.7985421964447789192e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/104/25',1.79854219645252275464e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/105/26',1.79854219645307850834e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/103/27',1.79854219844160437584e+09);
CREATE TABLE totals (
    counter TEXT NOT NULL,
    per TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    total TEXT NOT NULL,
    PRIMARY KEY (counter, per, at)
);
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
, own_words TEXT NOT NULL DEFAULT '', outside_text BOOLEAN NOT NULL DEFAULT TRUE, erases_files BOOLEAN NOT NULL DEFAULT FALSE, outcome TEXT NOT NULL DEFAULT '', ended_at DOUBLE PRECISION, error TEXT NOT NULL DEFAULT '');
INSERT INTO "turns" VALUES(1,'01a2c177fa9462362a424e8b5a42fe2972f1','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','question1x Look up plum, 李子.','question1x Look up plum, 李子.','[]','[]',NULL,0,1,1,0.0,1.79854219534845852852e+09,'question1x Look up plum, 李子.',0,0,'answered',1.79854219538839983942e+09,'');
INSERT INTO "turns" VALUES(2,'01a2c177fac3c0981f3064313951b32e3f66','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','question5x','question5x','[]','[]',NULL,0,2,1,0.0,1.79854219539483165739e+09,'question5x',0,0,'answered',1.79854219541483950619e+09,'');
INSERT INTO "turns" VALUES(3,'01a2c177fade5082e1cff530f3b7b115f543','telegram:102','telegram:102','{"account":"telegram:102","name":"User102","language":"en"}','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','question9x','question9x','[]','[]',NULL,1,1,0,0.0,1.79854219542246294019e+09,'question9x',0,0,'',NULL,'');
INSERT INTO "turns" VALUES(4,'01a2c177fb2e9ae1e4ce2ded93aedfe7814d','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','question13x','question13x','[]','[]',NULL,1,3,0,0.0,1.7985421955018107891e+09,'question13x',0,0,'',NULL,'');
INSERT INTO "turns" VALUES(5,'01a2c177fb2f0b66d52fb4f0484e0568ee18','slack:CJOINED/1798542195.500001','slack:UUSER','{"account":"slack:UUSER","name":"UUSER","language":"en"}','{"platform":"slack","room":"CJOINED","thread":"1798542195.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}','question12x','UUSER: question12x','[]','[]',NULL,1,1,0,0.0,1.7985421955034313202e+09,'question12x',0,0,'',NULL,'');
INSERT INTO "turns" VALUES(6,'01a2c177fee42b4b7e85a14287ed70f61c79','telegram:104','telegram:104','{"account":"telegram:104","name":"User104","language":"en"}','{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}','question18x','question18x','[]','[]',NULL,0,1,1,0.0,1.79854219645252275464e+09,'question18x',0,0,'answered',1.79854219647122836114e+09,'');
INSERT INTO "turns" VALUES(7,'01a2c177fee59e2f788cbd17f616fb737789','telegram:105','telegram:105','{"account":"telegram:105","name":"User105","language":"en"}','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','question19x','question19x','[]','[]',NULL,1,1,0,0.0,1.79854219645307850834e+09,'question19x',0,0,'',NULL,'');
INSERT INTO "turns" VALUES(8,'01a2c17806a96214d0d4f14615f3d0ef7813','telegram:103','telegram:103','{"account":"telegram:103","name":"User103","language":"en"}','{"platform":"telegram","room":"103","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:103"}','question23x Are you there?','question23x Are you there?','[]','[]',NULL,1,1,1,0.0,1.79854219844160437584e+09,'question23x Are you there?',0,0,'',NULL,'');
CREATE TABLE "usage" (
    turn TEXT NOT NULL,
    id TEXT NOT NULL,
    account TEXT NOT NULL,
    day INTEGER NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    tokens BIGINT NOT NULL,
    host TEXT NOT NULL DEFAULT '',
    model TEXT NOT NULL DEFAULT '',
    input BIGINT NOT NULL DEFAULT 0,
    cached BIGINT NOT NULL DEFAULT 0,
    seconds DOUBLE PRECISION NOT NULL DEFAULT 0,
    PRIMARY KEY (turn, id)
);
INSERT INTO "usage" VALUES('01a2c177fa9462362a424e8b5a42fe2972f1','01a2c177fab047c15b86b0499a33f688a18d','telegram:101',20816,1.79854219537772870062e+09,159,'127.0.0.1','scripted',109,0,2.23522110009071184322e-02);
INSERT INTO "usage" VALUES('01a2c177fa9462362a424e8b5a42fe2972f1','01a2c177fabbb7c88828e2eaf617994075af','telegram:101',20816,1.79854219538839983942e+09,162,'127.0.0.1','scripted',112,0,4.43375800023204647004e-03);
INSERT INTO "usage" VALUES('01a2c177fac3c0981f3064313951b32e3f66','01a2c177fac9d9bbb74ab7927e6e5e247304','telegram:101',20816,1.79854219540183496474e+09,167,'127.0.0.1','scripted',117,0,0.0026492569995753);
INSERT INTO "usage" VALUES('01a2c177fac3c0981f3064313951b32e3f66','01a2c177fad6878e9908cec69caf370011eb','telegram:101',20816,1.79854219541483950619e+09,188,'127.0.0.1','scripted',138,0,2.54727500032458920031e-03);
INSERT INTO "usage" VALUES('01a2c177fade5082e1cff530f3b7b115f543','01a2c177fae517e3cc096a0eba2e77a9e036','telegram:102',20816,1.798542195430257082e+09,155,'127.0.0.1','scripted',105,0,2.81311999970057513564e-03);
INSERT INTO "usage" VALUES('01a2c177fb2e9ae1e4ce2ded93aedfe7814d','01a2c177fb3b26ba58a6bf1c8f48faaddbcd','telegram:101',20816,1.79854219551880240438e+09,193,'127.0.0.1','scripted',143,0,6.06529400101862847805e-03);
INSERT INTO "usage" VALUES('01a2c177fb2f0b66d52fb4f0484e0568ee18','01a2c177fb4414e67796c9057c119e008e87','slack:UUSER',20816,1.79854219552626371381e+09,165,'127.0.0.1','scripted',115,0,7.65483899886021390557e-03);
INSERT INTO "usage" VALUES('01a2c177fee42b4b7e85a14287ed70f61c79','01a2c177fef5ea33841cf4c69c946022603b','telegram:104',20816,1.79854219647122836114e+09,155,'127.0.0.1','scripted',105,0,6.97626399960427079349e-03);
INSERT INTO "usage" VALUES('01a2c177fee59e2f788cbd17f616fb737789','01a2c177fef88857f2f25ff6db20758d3dfe','telegram:105',20816,1.79854219647400736812e+09,155,'127.0.0.1','scripted',105,0,8.08887799939839169383e-03);
CREATE TABLE "votes" (
    call TEXT NOT NULL REFERENCES "calls" (id) ON DELETE CASCADE,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (call, account)
);
INSERT INTO "votes" VALUES('0c452f580ee17fb60edee20a','telegram:1','User1',1.79854219544533300398e+09);
INSERT INTO "votes" VALUES('0c452f580ee17fb60edee20a','telegram:2','User2',1.79854219545522379876e+09);
INSERT INTO "votes" VALUES('d48bf6b9cb076e84ca441f71','telegram:1','User1',1.7985421964447789192e+09);
CREATE INDEX chats_due ON chats (platform, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX turns_history ON turns (chat, position);
CREATE INDEX turns_open ON turns (chat, arrival) WHERE open;
CREATE INDEX turns_open_by_account ON turns (account) WHERE open;
CREATE INDEX turns_age ON turns (created_at);
CREATE INDEX cards_of_call ON cards (call);
CREATE INDEX cards_by_ref ON cards (ref);
CREATE INDEX outbox_of_chat ON outbox (chat, id);
CREATE INDEX seen_age ON seen (at);
CREATE INDEX reminders_of_chat ON reminders (chat, due_at);
CREATE INDEX reminders_due ON reminders (platform, due_at);
CREATE INDEX calls_of_origin ON calls (origin, batch);
CREATE INDEX calls_unsettled ON calls (chat, arrival) WHERE state IN ('waiting', 'ready', 'running');
CREATE INDEX calls_waiting ON calls (arrival) WHERE state = 'waiting';
CREATE INDEX calls_waiting_by_requester ON calls (requester, arrival) WHERE state = 'waiting';
CREATE INDEX calls_without_turn ON calls (created_at) WHERE origin_kind <> 'turn';
CREATE INDEX holds_of_total ON holds (counter, per);
CREATE INDEX grants_of_chat ON grants (chat, tool);
CREATE INDEX cards_of_offer ON cards (offer) WHERE offer IS NOT NULL;
CREATE INDEX audit_of_call ON audit (call, id);
CREATE INDEX requests_of_listener ON requests (listener) WHERE listener IS NOT NULL;
CREATE INDEX notes_of_account ON notes (account);
CREATE INDEX reminders_running ON reminders (platform) WHERE run IS NOT NULL;
CREATE INDEX usage_of_day ON usage (day, account);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('calls',7);
INSERT INTO "sqlite_sequence" VALUES('turns',8);
INSERT INTO "sqlite_sequence" VALUES('outbox',38);
INSERT INTO "sqlite_sequence" VALUES('audit',10);
COMMIT;
