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
INSERT INTO "audit" VALUES(1,1.79853426555897188184e+09,'requested','telegram:102','telegram:102','telegram:102','ledger_pay','03b44634fb8298258075b355','{"arguments": {"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}, "needed": 2}');
INSERT INTO "audit" VALUES(2,1.79853426557334542274e+09,'voted','telegram:1','telegram:102','telegram:102','ledger_pay','03b44634fb8298258075b355','{"vote": "approve"}');
INSERT INTO "audit" VALUES(3,1.79853426558669614787e+09,'voted','telegram:2','telegram:102','telegram:102','ledger_pay','03b44634fb8298258075b355','{"vote": "approve"}');
INSERT INTO "audit" VALUES(4,1.79853426558669614787e+09,'approved','','telegram:102','telegram:102','ledger_pay','03b44634fb8298258075b355','{"by": ["telegram:1", "telegram:2"]}');
INSERT INTO "audit" VALUES(5,1.79853426558979845048e+09,'started','','telegram:102','telegram:102','ledger_pay','03b44634fb8298258075b355','{}');
INSERT INTO "audit" VALUES(6,1.79853426560148191458e+09,'requested','telegram:999','telegram:999','telegram:999','grant_access','0a3ed188bbbe258b707561d6','{"arguments": {"account": "telegram:999"}, "needed": 1}');
INSERT INTO "audit" VALUES(7,1.79853426562604570395e+09,'requested','telegram:101','telegram:101','telegram:101','ledger_pay','26564d30d65a47b85f3d22ef','{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 2}');
INSERT INTO "audit" VALUES(8,1.79853426562974977494e+09,'requested','slack:UUSER','slack:UUSER','slack:CJOINED/1798534265.500001','ledger_pay','219864b7c95b22678bed1603','{"arguments": {"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 2}');
INSERT INTO "audit" VALUES(9,1.79853426657491636273e+09,'voted','telegram:1','telegram:101','telegram:101','ledger_pay','26564d30d65a47b85f3d22ef','{"vote": "approve"}');
INSERT INTO "audit" VALUES(10,1.79853426659653353692e+09,'requested','telegram:105','telegram:105','telegram:105','ledger_pay','c356d28b2c356a4375348b61','{"arguments": {"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}, "needed": 2}');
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
INSERT INTO "calls" VALUES(1,'deea57bff6c16c5f9deaf0fc','01a2c0fefa286463ac2153c3d327e9a0426c',0,'telegram:101','telegram:101','slow_lookup','{"key": "plum", "seconds": 0.0}','done','receiptplum',0,1,'994cb386ca6f368fa46ab7c8f37f7a69',1,0.0,0.0,'',0.0);
INSERT INTO "calls" VALUES(2,'17a26a63c14512695cdbee18','01a2c0fefab8d759d4e825782fb47f7e49d6',0,'telegram:101','telegram:101','set_reminder','{"text": "Water the plants", "when": "PT2H", "repeat": "none"}','done','Reminder 17a26a63 is set for 2026-12-29 10:51 UTC, and the person has been told.',0,0,'67646932d48af16431b96b4404c4abec',1,0.0,0.0,'',0.0);
INSERT INTO "calls" VALUES(3,'03b44634fb8298258075b355','01a2c0fefad168d8bca1f0efe894bee2b762',0,'telegram:102','telegram:102','ledger_pay','{"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}','running','',2,0,'dedfb9ddf3215f6f82d0ed20f63dca56',1,0.0,1.79862066555897188186e+09,'User1 (telegram:1), User2 (telegram:2)',1.79853426558669614787e+09);
INSERT INTO "calls" VALUES(4,'0a3ed188bbbe258b707561d6','01a2c0fefb01862593f96a96b0f7649f0112',0,'telegram:999','telegram:999','grant_access','{"account": "telegram:999"}','waiting','',1,0,'24654e0528cceb43b013bc3060bbff2d',0,1.7985990656014819145e+09,1.79862066560148191451e+09,'',0.0);
INSERT INTO "calls" VALUES(5,'26564d30d65a47b85f3d22ef','01a2c0fefb0e8a62dc0ef1689173a44f116a',0,'telegram:101','telegram:101','ledger_pay','{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}','waiting','',2,0,'dedfb9ddf3215f6f82d0ed20f63dca56',0,1.79859906562604570387e+09,1.79862066562604570388e+09,'',0.0);
INSERT INTO "calls" VALUES(6,'219864b7c95b22678bed1603','01a2c0fefb12f719433d83269c0f12ec3fa6',0,'slack:CJOINED/1798534265.500001','slack:UUSER','ledger_pay','{"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}','waiting','',2,0,'dedfb9ddf3215f6f82d0ed20f63dca56',0,1.79859906562974977486e+09,1.79862066562974977496e+09,'',0.0);
INSERT INTO "calls" VALUES(7,'c356d28b2c356a4375348b61','01a2c0fefed8cec622a986854363e9c1db37',0,'telegram:105','telegram:105','ledger_pay','{"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}','waiting','',2,0,'dedfb9ddf3215f6f82d0ed20f63dca56',0,1.79859906659653353685e+09,1.79862066659653353686e+09,'',0.0);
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
INSERT INTO "cards" VALUES('97373bd1770822cb208fc6ac','03b44634fb8298258075b355','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',0,1,0,'102/7');
INSERT INTO "cards" VALUES('99a8b872a0a10c6724c31030','03b44634fb8298258075b355','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'1/8');
INSERT INTO "cards" VALUES('f259bd4fadc9ab1430c496ec','03b44634fb8298258075b355','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'2/9');
INSERT INTO "cards" VALUES('cc0e76a3522c00c07a822c92','03b44634fb8298258075b355','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'DUADMIN/1798534265.500000');
INSERT INTO "cards" VALUES('85f9895f2f01d4a7b1a8954f','0a3ed188bbbe258b707561d6','{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',0,1,0,'999/16');
INSERT INTO "cards" VALUES('87af08a91b14a58035c333bc','0a3ed188bbbe258b707561d6','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'1/17');
INSERT INTO "cards" VALUES('453b720ebea0bd7bbc879a9c','0a3ed188bbbe258b707561d6','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'2/18');
INSERT INTO "cards" VALUES('9fde6b2f9540895064e9ed25','0a3ed188bbbe258b707561d6','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'DUADMIN/1798534265.500008');
INSERT INTO "cards" VALUES('d9d3d16822ad14ba93474e96','26564d30d65a47b85f3d22ef','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',0,1,0,'101/19');
INSERT INTO "cards" VALUES('db8168928bc5007c1c3992d0','26564d30d65a47b85f3d22ef','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'1/20');
INSERT INTO "cards" VALUES('1931185bbc6116107c5e3626','26564d30d65a47b85f3d22ef','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'2/21');
INSERT INTO "cards" VALUES('c1b35dc98320a2b79c2d1c77','26564d30d65a47b85f3d22ef','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'DUADMIN/1798534265.500009');
INSERT INTO "cards" VALUES('5ebb49d36d02e30758ab82c5','219864b7c95b22678bed1603','{"platform":"slack","room":"CJOINED","thread":"1798534265.500001","private":false,"title":"#general","first_room":"","hints":{}}','en',1,1,0,'CJOINED/1798534265.500010');
INSERT INTO "cards" VALUES('fe6e6a38f2072045bd037b5f','219864b7c95b22678bed1603','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'1/22');
INSERT INTO "cards" VALUES('68cb7a4d350e6e67fa02afe3','219864b7c95b22678bed1603','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'2/23');
INSERT INTO "cards" VALUES('0402ff7bb38c3e2a549c23fe','219864b7c95b22678bed1603','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'DUADMIN/1798534266.500011');
INSERT INTO "cards" VALUES('54ec03a98b58bce211eb9d88','c356d28b2c356a4375348b61','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',0,1,0,'');
INSERT INTO "cards" VALUES('0936ad175d99cb7653ef25dc','c356d28b2c356a4375348b61','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'');
INSERT INTO "cards" VALUES('9241a8c1bd6a4cf25b83299d','c356d28b2c356a4375348b61','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'');
INSERT INTO "cards" VALUES('0f298706e6e73d270e99e0b0','c356d28b2c356a4375348b61','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{}}','en',1,0,0,'DUADMIN/1798534268.500012');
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
INSERT INTO "chats" VALUES('telegram:101','telegram',3,'',0,0,'','',1.79859906562604570387e+09);
INSERT INTO "chats" VALUES('telegram:102','telegram',1,'',0,0,'','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}',0.0);
INSERT INTO "chats" VALUES('telegram:999','telegram',0,'',0,0,'','',1.7985990656014819145e+09);
INSERT INTO "chats" VALUES('slack:CJOINED/1798534265.500001','slack',1,'',0,0,'','',1.79859906562974977486e+09);
INSERT INTO "chats" VALUES('telegram:104','telegram',1,'',0,0,'','',NULL);
INSERT INTO "chats" VALUES('telegram:105','telegram',1,'',0,0,'','',1.79859906659653353685e+09);
INSERT INTO "chats" VALUES('telegram:103','telegram',1,'',0,0,'','',0.0);
CREATE TABLE copied (at DOUBLE PRECISION);
INSERT INTO "copied" VALUES(1.79853426897177886959e+09);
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
INSERT INTO "outbox" VALUES(29,'telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"card":"d9d3d16822ad14ba93474e96","part":{"text":"Request 26564d: ledger_pay\nAsked by User101 (telegram:101) in a private chat on Telegram\nMessage: \"question13x\"\n\npayee: \"Ann\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (1 of 2). Expires 2026-12-30 08:51 UTC.\nApproved so far by User1 (telegram:1).","markup":null,"verbatim":[113,160],"buttons":[{"label":"Cancel","data":"cancel:26564d30d65a47b85f3d22ef","style":""}],"transient":false},"kind":"card_edit"}',0,1,1.79853429658261013027e+09);
INSERT INTO "outbox" VALUES(30,'telegram:1','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"card":"db8168928bc5007c1c3992d0","part":{"text":"Request 26564d: ledger_pay\nAsked by User101 (telegram:101) in a private chat on Telegram\nMessage: \"question13x\"\n\npayee: \"Ann\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (1 of 2). Expires 2026-12-30 08:51 UTC.\nApproved so far by User1 (telegram:1).\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:26564d30d65a47b85f3d22ef","style":"primary"},{"label":"Deny","data":"deny:26564d30d65a47b85f3d22ef","style":"danger"}],"transient":false},"kind":"card_edit"}',0,1,1.79853429757864093779e+09);
INSERT INTO "outbox" VALUES(31,'telegram:2','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"card":"1931185bbc6116107c5e3626","part":{"text":"Request 26564d: ledger_pay\nAsked by User101 (telegram:101) in a private chat on Telegram\nMessage: \"question13x\"\n\npayee: \"Ann\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (1 of 2). Expires 2026-12-30 08:51 UTC.\nApproved so far by User1 (telegram:1).\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:26564d30d65a47b85f3d22ef","style":"primary"},{"label":"Deny","data":"deny:26564d30d65a47b85f3d22ef","style":"danger"}],"transient":false},"kind":"card_edit"}',0,1,1.79853429757881140712e+09);
INSERT INTO "outbox" VALUES(33,'telegram:104','{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"markdown":"Written **before** the upgrade. answer18x","kind":"answer"}',0,1,1.7985342966407206059e+09);
INSERT INTO "outbox" VALUES(34,'telegram:105','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"parts":[{"text":"Request c356d2: ledger_pay\nAsked by User105 (telegram:105) in a private chat on Telegram\nMessage: \"question19x\"\n\npayee: \"Bob\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (0 of 2). Expires 2026-12-30 08:51 UTC.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Cancel","data":"cancel:c356d28b2c356a4375348b61","style":""}],"transient":false}],"card":"54ec03a98b58bce211eb9d88","kind":"notice"}',0,1,1.79853429664083147047e+09);
INSERT INTO "outbox" VALUES(35,'telegram:1','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"parts":[{"text":"Request c356d2: ledger_pay\nAsked by User105 (telegram:105) in a private chat on Telegram\nMessage: \"question19x\"\n\npayee: \"Bob\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (0 of 2). Expires 2026-12-30 08:51 UTC.\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:c356d28b2c356a4375348b61","style":"primary"},{"label":"Deny","data":"deny:c356d28b2c356a4375348b61","style":"danger"}],"transient":false}],"card":"0936ad175d99cb7653ef25dc","kind":"notice"}',0,0,0.0);
INSERT INTO "outbox" VALUES(36,'telegram:2','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"parts":[{"text":"Request c356d2: ledger_pay\nAsked by User105 (telegram:105) in a private chat on Telegram\nMessage: \"question19x\"\n\npayee: \"Bob\"\namount: 4200\nmemo: \"\"\nseconds: 0.0\n\n⏳ Waiting for approval (0 of 2). Expires 2026-12-30 08:51 UTC.\nAdmins: to deny with a reason, reply to this card.","markup":null,"verbatim":[113,160],"buttons":[{"label":"Approve","data":"approve:c356d28b2c356a4375348b61","style":"primary"},{"label":"Deny","data":"deny:c356d28b2c356a4375348b61","style":"danger"}],"transient":false}],"card":"9241a8c1bd6a4cf25b83299d","kind":"notice"}',0,0,0.0);
INSERT INTO "outbox" VALUES(38,'telegram:102','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"markdown":"Running `ledger_pay`…","kind":"preview"}',0,1,1.79853429870693421366e+09);
CREATE TABLE people (
    account TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    language TEXT NOT NULL,
    access TEXT NOT NULL DEFAULT 'none' CHECK (access IN ('none', 'granted', 'revoked')),
    access_request TEXT NOT NULL DEFAULT ''
);
INSERT INTO "people" VALUES('telegram:101','User101','en','none','');
INSERT INTO "people" VALUES('telegram:102','User102','en','none','');
INSERT INTO "people" VALUES('telegram:999','User999','en','none','0a3ed188bbbe258b707561d6');
INSERT INTO "people" VALUES('slack:UUSER','UUSER','en','none','');
INSERT INTO "people" VALUES('telegram:104','User104','en','none','');
INSERT INTO "people" VALUES('telegram:105','User105','en','none','');
INSERT INTO "people" VALUES('telegram:103','User103','en','none','');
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
INSERT INTO "reminders" VALUES('17a26a63c14512695cdbee18','telegram:101','telegram','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','{"account":"telegram:101","name":"User101","language":"en"}','Water the plants','2026-12-29T10:51:05.536625','UTC',0,1.79854146553662490844e+09);
CREATE TABLE replies (
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    extra TEXT NOT NULL,
    PRIMARY KEY (turn, number)
);
INSERT INTO "replies" VALUES('01a2c0fefa286463ac2153c3d327e9a0426c',0,'','{}');
INSERT INTO "replies" VALUES('01a2c0fefa286463ac2153c3d327e9a0426c',1,'answer1x','{}');
INSERT INTO "replies" VALUES('01a2c0fefab8d759d4e825782fb47f7e49d6',0,'','{}');
INSERT INTO "replies" VALUES('01a2c0fefab8d759d4e825782fb47f7e49d6',1,'answer5x','{}');
INSERT INTO "replies" VALUES('01a2c0fefad168d8bca1f0efe894bee2b762',0,'','{}');
INSERT INTO "replies" VALUES('01a2c0fefb0e8a62dc0ef1689173a44f116a',0,'','{}');
INSERT INTO "replies" VALUES('01a2c0fefb12f719433d83269c0f12ec3fa6',0,'','{}');
INSERT INTO "replies" VALUES('01a2c0fefed83e16b6766a0615c2ef8cbc56',0,'Written **before** the upgrade. answer18x','{}');
INSERT INTO "replies" VALUES('01a2c0fefed8cec622a986854363e9c1db37',0,'','{}');
CREATE TABLE seen (id TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
INSERT INTO "seen" VALUES('telegram:7000000001/101/1',1.79853426538399791718e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/3',1.79853426552807950976e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/102/6',1.79853426555320429804e+09);
INSERT INTO "seen" VALUES('telegram:press:10',1.79853426557334542274e+09);
INSERT INTO "seen" VALUES('telegram:press:11',1.79853426558669614787e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/999/12',1.79853426559725260731e+09);
INSERT INTO "seen" VALUES('telegram:press:14',1.79853426560148191458e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/15',1.79853426561445832246e+09);
INSERT INTO "seen" VALUES('slack:CJOINED/1798534265.500001',1.79853426561841225625e+09);
INSERT INTO "seen" VALUES('telegram:press:24',1.79853426657491636273e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/104/25',1.79853426658381223678e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/105/26',1.79853426658421754842e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/103/27',1.79853426857327485088e+09);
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
INSERT INTO "turns" VALUES(1,'01a2c0fefa286463ac2153c3d327e9a0426c','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','question1x Look up plum, 李子.','question1x Look up plum, 李子.','[]','[]',NULL,0,1,1,0.0,1.79853426538399791718e+09);
INSERT INTO "turns" VALUES(2,'01a2c0fefab8d759d4e825782fb47f7e49d6','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','question5x','question5x','[]','[]',NULL,0,2,1,0.0,1.79853426552807950976e+09);
INSERT INTO "turns" VALUES(3,'01a2c0fefad168d8bca1f0efe894bee2b762','telegram:102','telegram:102','{"account":"telegram:102","name":"User102","language":"en"}','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{}}','question9x','question9x','[]','[]',NULL,1,1,0,0.0,1.79853426555320429804e+09);
INSERT INTO "turns" VALUES(4,'01a2c0fefb01862593f96a96b0f7649f0112','telegram:999','telegram:999','{"account":"telegram:999","name":"User999","language":"en"}','{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{}}','','','[]','[]',NULL,0,0,0,0.0,1.79853426560148191458e+09);
INSERT INTO "turns" VALUES(5,'01a2c0fefb0e8a62dc0ef1689173a44f116a','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{}}','question13x','question13x','[]','[]',NULL,1,3,0,0.0,1.79853426561445832246e+09);
INSERT INTO "turns" VALUES(6,'01a2c0fefb12f719433d83269c0f12ec3fa6','slack:CJOINED/1798534265.500001','slack:UUSER','{"account":"slack:UUSER","name":"UUSER","language":"en"}','{"platform":"slack","room":"CJOINED","thread":"1798534265.500001","private":false,"title":"#general","first_room":"","hints":{}}','question12x','UUSER: question12x','[]','[]',NULL,1,1,0,0.0,1.79853426561841225625e+09);
INSERT INTO "turns" VALUES(7,'01a2c0fefed83e16b6766a0615c2ef8cbc56','telegram:104','telegram:104','{"account":"telegram:104","name":"User104","language":"en"}','{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{}}','question18x','question18x','[]','[]',NULL,0,1,1,0.0,1.79853426658381223678e+09);
INSERT INTO "turns" VALUES(8,'01a2c0fefed8cec622a986854363e9c1db37','telegram:105','telegram:105','{"account":"telegram:105","name":"User105","language":"en"}','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{}}','question19x','question19x','[]','[]',NULL,1,1,0,0.0,1.79853426658421754842e+09);
INSERT INTO "turns" VALUES(9,'01a2c0ff069d048a7087ec5d0fff36e36d9a','telegram:103','telegram:103','{"account":"telegram:103","name":"User103","language":"en"}','{"platform":"telegram","room":"103","thread":"","private":true,"title":"","first_room":"","hints":{}}','question23x Are you there?','question23x Are you there?','[]','[]',NULL,1,1,1,0.0,1.79853426857327485088e+09);
CREATE TABLE usage (account TEXT NOT NULL, day INTEGER NOT NULL, tokens BIGINT NOT NULL, PRIMARY KEY (account, day));
INSERT INTO "usage" VALUES('telegram:101',20816,869);
INSERT INTO "usage" VALUES('telegram:102',20816,155);
INSERT INTO "usage" VALUES('slack:UUSER',20816,165);
INSERT INTO "usage" VALUES('telegram:104',20816,155);
INSERT INTO "usage" VALUES('telegram:105',20816,155);
CREATE TABLE votes (
    call TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (call, account)
);
INSERT INTO "votes" VALUES('03b44634fb8298258075b355','telegram:1','User1',1.79853426557334542274e+09);
INSERT INTO "votes" VALUES('03b44634fb8298258075b355','telegram:2','User2',1.79853426558669614787e+09);
INSERT INTO "votes" VALUES('26564d30d65a47b85f3d22ef','telegram:1','User1',1.79853426657491636273e+09);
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
INSERT INTO "sqlite_sequence" VALUES('turns',9);
INSERT INTO "sqlite_sequence" VALUES('calls',7);
INSERT INTO "sqlite_sequence" VALUES('outbox',38);
INSERT INTO "sqlite_sequence" VALUES('audit',10);
COMMIT;
