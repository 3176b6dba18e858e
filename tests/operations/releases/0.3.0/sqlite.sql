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
INSERT INTO "audit" VALUES(1,1.79875207816153550146e+09,'requested','telegram:102','telegram:102','telegram:102','ledger_pay','ac0f27f4bc99b0ad19e70f7c','{"arguments": {"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}, "name": "User102", "origin": "turn", "title": "ledger_pay payee=\"Cy\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}','c6ac02a651363efc6ab5d287fa86587c54b4af211e0ad11ceb7af3bc4c9bdca0');
INSERT INTO "audit" VALUES(2,1.79875207820232200627e+09,'voted','telegram:1','telegram:102','telegram:102','ledger_pay','ac0f27f4bc99b0ad19e70f7c','{"vote": "approve", "name": "User1", "with_code": false}','ca0fc0a75872f329e8501cca3667bcb3f497086f6da6d9fa4261ce5929eec0cd');
INSERT INTO "audit" VALUES(3,1.79875207824270391459e+09,'voted','telegram:2','telegram:102','telegram:102','ledger_pay','ac0f27f4bc99b0ad19e70f7c','{"vote": "approve", "name": "User2", "with_code": false}','8f8261bc2b4208bf2f0c89558668da4c25daeb8eff854d5de23a0f844dd9fecb');
INSERT INTO "audit" VALUES(4,1.79875207824270391459e+09,'approved','','telegram:102','telegram:102','ledger_pay','ac0f27f4bc99b0ad19e70f7c','{"by": ["telegram:1", "telegram:2"]}','6de16ee45f2a6fd2c5635dad637aa713f6d4b7f9ce2b779d18eaaba052a6a271');
INSERT INTO "audit" VALUES(5,1.79875207827159452433e+09,'started','','telegram:102','telegram:102','ledger_pay','ac0f27f4bc99b0ad19e70f7c','{}','a4682fd5d180e90a7f5431f4ce027c51e50ef7365d0e39b6db7d02602b8403ee');
INSERT INTO "audit" VALUES(6,1.79875207828804397581e+09,'requested','telegram:999','telegram:999','telegram:999','grant_access','b5cb1a026ded868cc3c81f3a','{"arguments": {"account": "telegram:999"}, "name": "User999", "origin": "access", "title": "Let \"telegram:999\" use this bot", "tool_approvals": 1, "exposed": false, "needed": 1, "verdict": {"quorums": [[{"role": "admin", "count": 1, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]]}, "policy": ""}','d09d545757b9cbdabc22c2243e10de12ae0d79335c1777ff8213b7d0e1524558');
INSERT INTO "audit" VALUES(7,1.79875207835406565669e+09,'requested','telegram:101','telegram:101','telegram:101','ledger_pay','9bab13b04889504a089d489f','{"arguments": {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User101", "origin": "turn", "title": "ledger_pay payee=\"Ann\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": true, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}','6d14b1954edfcaa1cb85a18610cd59c513790c9cc954bbc431bf4258887f2345');
INSERT INTO "audit" VALUES(8,1.79875207838198471069e+09,'requested','slack:UUSER','slack:UUSER','slack:CJOINED/1798752078.500001','ledger_pay','a6fd34f79ed9ff17a0c62918','{"arguments": {"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "UUSER", "origin": "turn", "title": "ledger_pay payee=\"Dee\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}','d226780558a466392da0a208121bf3dbb8f6050a2b283db1ea047310adfa5fff');
INSERT INTO "audit" VALUES(9,1.79875207919308853152e+09,'voted','telegram:1','telegram:101','telegram:101','ledger_pay','9bab13b04889504a089d489f','{"vote": "approve", "name": "User1", "with_code": false}','aa52935d986f11a307e6c025ea144ae39a124c5edfc89d91a6ffec2821e520fd');
INSERT INTO "audit" VALUES(10,1.79875207927784132961e+09,'requested','telegram:105','telegram:105','telegram:105','ledger_pay','1eb5fda383b81aab73bf9f06','{"arguments": {"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}, "name": "User105", "origin": "turn", "title": "ledger_pay payee=\"Bob\" amount=4200 memo=\"\" \u2026", "tool_approvals": 1, "exposed": false, "needed": 2, "verdict": {"quorums": [[{"role": "admin", "count": 2, "self_approval": true, "entry": "", "chat": "", "second_factor": false, "barred": ""}]], "reasons": ["overridden"]}, "policy": ""}','d2fb891632abb70882ede0037910dcd4c34681805de028af32d5096460942e8d');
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
, exposure TEXT NOT NULL DEFAULT '{}', preview TEXT DEFAULT '', started_at DOUBLE PRECISION, changed_at DOUBLE PRECISION, unresolved BOOLEAN NOT NULL DEFAULT FALSE, resolved_by TEXT NOT NULL DEFAULT '', was_valid BOOLEAN NOT NULL DEFAULT TRUE, idempotent BOOLEAN NOT NULL DEFAULT FALSE, checks INTEGER NOT NULL DEFAULT 0, edits TEXT NOT NULL DEFAULT '[]', pending_edit TEXT NOT NULL DEFAULT 'null', replaced_by TEXT NOT NULL DEFAULT '', title TEXT NOT NULL DEFAULT '{}', amount TEXT, currency TEXT, escalated_to TEXT NOT NULL DEFAULT '', terms TEXT NOT NULL DEFAULT '{}');
INSERT INTO "calls" VALUES(1,'38e0102689ea9d28c41924aa','turn','01a2cdfa8884976041ca3655ddc0a33ca6cf',0,'telegram:101','telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','question1x Look up plum, 李子.','slow_lookup','{"key": "plum", "seconds": 0.0}','0f48a6cf329621abd3e495a4240ee9790f48a6cf329621abd3e495a4240ee979','done','receiptplum',0,'{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}','{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}',1,0,1,1.79875207802471327777e+09,0.0,1.79883847802471327778e+09,'',0.0,'null','',1.79875207802471327777e+09,1.79875207803795814512e+09,0,'',1,0,0,'[]','null','','{"template":"","values":{}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO "calls" VALUES(2,'646a5600cffd60b53ccff057','turn','01a2cdfa88f75175e96a466ad6d028244220',0,'telegram:101','telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','question5x','set_reminder','{"text": "Water the plants", "when": "PT2H", "repeat": "none"}','fca5daaba9a1b7f7496639c7035c77b3fca5daaba9a1b7f7496639c7035c77b3','done','Reminder 646a5600 is set for 2026-12-31 23:21 UTC, and the person has been told.',0,'{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}','{"quorums":[],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["own_approval"]}',0,0,1,1.79875207808929848669e+09,0.0,1.79883847808929848675e+09,'',0.0,'{"own_words":"question5x","linked":[],"sources":{},"private":[]}','',1.79875207809421443945e+09,1.79875207810474348072e+09,0,'',1,0,0,'[]','null','','{"template":"","values":{}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO "calls" VALUES(3,'ac0f27f4bc99b0ad19e70f7c','turn','01a2cdfa89400e8d3549def44f6562220f15',0,'telegram:102','telegram:102','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','{"account":"telegram:102","name":"User102","language":"en"}','question9x','ledger_pay','{"payee": "Cy", "amount": 4200, "memo": "", "seconds": 600.0}','d94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb','running','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}',0,0,1,1.79875207816153550146e+09,0.0,1.79883847816153550147e+09,'User1 (telegram:1), User2 (telegram:2)',1.79875207824270391459e+09,'null','',1.79875207827159452433e+09,1.79875207827159452433e+09,0,'',1,0,0,'[]','null','','{"template":"","values":{}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO "calls" VALUES(4,'b5cb1a026ded868cc3c81f3a','access','09bce89416679f6622b45923',0,'telegram:999','telegram:999','{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}','{"account":"telegram:999","name":"User999","language":"en"}','','grant_access','{"account": "telegram:999"}','','waiting','',1,'{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":[]}','{"quorums":[[{"role":"admin","count":1,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":[]}',0,0,0,1.79875207828804397581e+09,1.79881687828804397578e+09,1.79883847828804397587e+09,'',0.0,'null','',NULL,NULL,0,'',1,0,0,'[]','null','','{"template":"Let {account} use this bot","values":{"account":"\"telegram:999\""}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO "calls" VALUES(5,'9bab13b04889504a089d489f','turn','01a2cdfa89f5a39fe7a2e75a03b7d92f8588',0,'telegram:101','telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','question13x','ledger_pay','{"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0.0}','d94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb','waiting','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}',0,0,0,1.79875207835406565669e+09,1.79881687835406565666e+09,1.79883847835406565662e+09,'',0.0,'{"own_words":"question13x","linked":[],"sources":{},"private":[]}','',NULL,NULL,0,'',1,0,0,'[]','null','','{"template":"","values":{}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO "calls" VALUES(6,'a6fd34f79ed9ff17a0c62918','turn','01a2cdfa8a094e068b2fb301b4443e2ea421',0,'slack:CJOINED/1798752078.500001','slack:UUSER','{"platform":"slack","room":"CJOINED","thread":"1798752078.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}','{"account":"slack:UUSER","name":"UUSER","language":"en"}','question12x','ledger_pay','{"payee": "Dee", "amount": 4200, "memo": "", "seconds": 0.0}','d94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb','waiting','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}',0,0,0,1.79875207838198471069e+09,1.79881687838198471062e+09,1.79883847838198471071e+09,'',0.0,'null','',NULL,NULL,0,'',1,0,0,'[]','null','','{"template":"","values":{}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
INSERT INTO "calls" VALUES(7,'1eb5fda383b81aab73bf9f06','turn','01a2cdfa8d7ae1c8752b16f3cd0d3c3e6676',0,'telegram:105','telegram:105','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','{"account":"telegram:105","name":"User105","language":"en"}','question19x','ledger_pay','{"payee": "Bob", "amount": 4200, "memo": "", "seconds": 0.0}','d94b6f2d480a4670a7b9fec77a30c0ebd94b6f2d480a4670a7b9fec77a30c0eb','waiting','',1,'{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}','{"quorums":[[{"role":"admin","count":2,"self_approval":true,"entry":"","chat":"","second_factor":false,"barred":""}]],"refusal":"","rule":"","charges":[],"limits_passed":[],"refused_charge":null,"limits_in_doubt":[],"repeats_unknown":[],"grant":"","granted_by":"","offers_grant":"","expires":"","escalation":null,"notify":[],"confirmation":false,"untyped":[],"short_numbers":[],"loosened":false,"reasons":["overridden"]}',0,0,0,1.79875207927784132961e+09,1.79881687927784132954e+09,1.79883847927784132954e+09,'',0.0,'null','',NULL,NULL,0,'',1,0,0,'[]','null','','{"template":"","values":{}}',NULL,NULL,'','{"on_behalf_of":"","expires_in":null,"reports":true}');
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
INSERT INTO "cards" VALUES('31a61c888a0a967cd45985b8','ac0f27f4bc99b0ad19e70f7c','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','en',0,1,0,'102/7',NULL);
INSERT INTO "cards" VALUES('a407220035eaf2b82f330b3c','ac0f27f4bc99b0ad19e70f7c','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798752078.500000',NULL);
INSERT INTO "cards" VALUES('4cce368e19494096cf9dac54','ac0f27f4bc99b0ad19e70f7c','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/8',NULL);
INSERT INTO "cards" VALUES('82119487b2c0d609361741b5','ac0f27f4bc99b0ad19e70f7c','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/9',NULL);
INSERT INTO "cards" VALUES('bdc55aa8c450a4f71d50752b','b5cb1a026ded868cc3c81f3a','{"platform":"telegram","room":"999","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:999"}','en',0,1,0,'999/16',NULL);
INSERT INTO "cards" VALUES('8782d47c9b7eeb9eb66568ad','b5cb1a026ded868cc3c81f3a','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798752078.500008',NULL);
INSERT INTO "cards" VALUES('f7c4279a37ac5eae81c0a401','b5cb1a026ded868cc3c81f3a','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/17',NULL);
INSERT INTO "cards" VALUES('be875ae237b7686c51154820','b5cb1a026ded868cc3c81f3a','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/18',NULL);
INSERT INTO "cards" VALUES('49c966503e1f4d3c1c020cba','9bab13b04889504a089d489f','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','en',0,1,0,'101/19',NULL);
INSERT INTO "cards" VALUES('4e27dc8d6df295638dfb4ee7','9bab13b04889504a089d489f','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798752078.500009',NULL);
INSERT INTO "cards" VALUES('ce4c4d399e45f28af642bd5e','9bab13b04889504a089d489f','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/20',NULL);
INSERT INTO "cards" VALUES('787eb143ddd646303e9979f1','9bab13b04889504a089d489f','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/21',NULL);
INSERT INTO "cards" VALUES('f126ba2f725cb7337c4c1031','a6fd34f79ed9ff17a0c62918','{"platform":"slack","room":"CJOINED","thread":"1798752078.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}','en',1,1,0,'CJOINED/1798752078.500010',NULL);
INSERT INTO "cards" VALUES('f29dcf4cfe285cf3fbf43aa3','a6fd34f79ed9ff17a0c62918','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798752079.500011',NULL);
INSERT INTO "cards" VALUES('fe53cb935d74ba3accc167a8','a6fd34f79ed9ff17a0c62918','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'1/22',NULL);
INSERT INTO "cards" VALUES('7463f6d0d3ebb9c8d918d272','a6fd34f79ed9ff17a0c62918','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'2/23',NULL);
INSERT INTO "cards" VALUES('31d3b1b12ae3378b85d901b6','1eb5fda383b81aab73bf9f06','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','en',0,1,0,'',NULL);
INSERT INTO "cards" VALUES('c348a76d37f4e946327cb160','1eb5fda383b81aab73bf9f06','{"platform":"slack","room":"UADMIN","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'DUADMIN/1798752081.500012',NULL);
INSERT INTO "cards" VALUES('62db48a529be4bbbb7c38c18','1eb5fda383b81aab73bf9f06','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'',NULL);
INSERT INTO "cards" VALUES('f4308f39934b0e0917c0bc35','1eb5fda383b81aab73bf9f06','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','en',1,0,0,'',NULL);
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
INSERT INTO "chats" VALUES('telegram:101','telegram',3,'',0,0,'','',1.79881687835406565666e+09,0.0,1,'');
INSERT INTO "chats" VALUES('telegram:102','telegram',1,'',0,0,'','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}',0.0,0.0,0,'');
INSERT INTO "chats" VALUES('telegram:999','telegram',0,'',0,0,'','',1.79881687828804397578e+09,0.0,0,'');
INSERT INTO "chats" VALUES('slack:CJOINED/1798752078.500001','slack',1,'',0,0,'','',1.79881687838198471062e+09,1.79875207850000095365e+09,0,'');
INSERT INTO "chats" VALUES('telegram:104','telegram',1,'',0,0,'','',NULL,0.0,0,'');
INSERT INTO "chats" VALUES('telegram:105','telegram',1,'',0,0,'','',1.79881687927784132954e+09,0.0,0,'');
INSERT INTO "chats" VALUES('telegram:103','telegram',1,'',0,0,'','',0.0,0.0,0,'');
CREATE TABLE copied (at DOUBLE PRECISION);
INSERT INTO "copied" VALUES(1.79875208249612545969e+09);
CREATE TABLE directory (version TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE enrolments (
    account TEXT PRIMARY KEY,
    secret TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    last_step BIGINT NOT NULL,
    wrong_codes INTEGER NOT NULL
);
CREATE TABLE erased_unknowns (call TEXT NOT NULL);
CREATE TABLE erasures (at DOUBLE PRECISION NOT NULL);
CREATE TABLE fruitless (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (account, kind)
);
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    tool TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE heartbeats (served TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
CREATE TABLE holds (
    call TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    counter TEXT NOT NULL,
    per TEXT NOT NULL,
    amount TEXT NOT NULL,
    started_at DOUBLE PRECISION,
    PRIMARY KEY (call, counter)
);
CREATE TABLE home_tabs (
    account TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    reader TEXT NOT NULL,
    page INTEGER NOT NULL,
    used_at DOUBLE PRECISION NOT NULL,
    digest TEXT NOT NULL DEFAULT '',
    last_entry BIGINT NOT NULL DEFAULT -1,
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE TABLE leases (job TEXT PRIMARY KEY, token BIGINT NOT NULL);
CREATE TABLE limit_currencies (
    counter TEXT NOT NULL,
    currency TEXT NOT NULL,
    PRIMARY KEY (counter, currency)
);
CREATE TABLE migrations (number INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
INSERT INTO "migrations" VALUES(2);
INSERT INTO "migrations" VALUES(3);
INSERT INTO "migrations" VALUES(4);
INSERT INTO "migrations" VALUES(5);
INSERT INTO "migrations" VALUES(6);
INSERT INTO "migrations" VALUES(7);
INSERT INTO "migrations" VALUES(8);
INSERT INTO "migrations" VALUES(9);
INSERT INTO "migrations" VALUES(10);
INSERT INTO "migrations" VALUES(11);
INSERT INTO "migrations" VALUES(12);
INSERT INTO "migrations" VALUES(13);
INSERT INTO "migrations" VALUES(14);
INSERT INTO "migrations" VALUES(15);
INSERT INTO "migrations" VALUES(16);
INSERT INTO "migrations" VALUES(17);
INSERT INTO "migrations" VALUES(18);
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
, account TEXT NOT NULL DEFAULT '', is_unasked BOOLEAN NOT NULL DEFAULT FALSE);
INSERT INTO "outbox" VALUES(29,'telegram:101','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"card":"49c966503e1f4d3c1c020cba","kind":"card_edit"}',0,1,1.79875210923325490946e+09,'telegram:101',0);
INSERT INTO "outbox" VALUES(31,'telegram:1','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"ce4c4d399e45f28af642bd5e","kind":"card_edit"}',0,1,1.79875211019724273679e+09,'telegram:101',1);
INSERT INTO "outbox" VALUES(32,'telegram:2','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"787eb143ddd646303e9979f1","kind":"card_edit"}',0,1,1.79875211019733071329e+09,'telegram:101',1);
INSERT INTO "outbox" VALUES(33,'telegram:104','{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}','{"markdown":"Written **before** the upgrade. answer18x","kind":"answer"}',0,1,1798752109.40531,'telegram:104',0);
INSERT INTO "outbox" VALUES(34,'telegram:105','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','{"card":"31d3b1b12ae3378b85d901b6","kind":"card"}',0,1,1.79875210940687084199e+09,'telegram:105',0);
INSERT INTO "outbox" VALUES(36,'telegram:1','{"platform":"telegram","room":"1","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"62db48a529be4bbbb7c38c18","kind":"card"}',0,0,0.0,'telegram:105',1);
INSERT INTO "outbox" VALUES(37,'telegram:2','{"platform":"telegram","room":"2","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":""}','{"card":"f4308f39934b0e0917c0bc35","kind":"card"}',0,0,0.0,'telegram:105',1);
INSERT INTO "outbox" VALUES(38,'telegram:102','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','{"markdown":"Running `ledger_pay`…","kind":"preview"}',0,1,1.79875211180253767964e+09,'telegram:102',0);
CREATE TABLE people (
    account TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    language TEXT NOT NULL,
    access TEXT NOT NULL DEFAULT 'none' CHECK (access IN ('none', 'granted', 'revoked')),
    access_request TEXT NOT NULL DEFAULT ''
, suspended BOOLEAN NOT NULL DEFAULT FALSE);
INSERT INTO "people" VALUES('slack:UADMIN','UADMIN','','none','',0);
INSERT INTO "people" VALUES('slack:UUSER','UUSER','en','none','',0);
INSERT INTO "people" VALUES('telegram:101','User101','en','none','',0);
INSERT INTO "people" VALUES('telegram:102','User102','en','none','',0);
INSERT INTO "people" VALUES('telegram:999','User999','en','none','b5cb1a026ded868cc3c81f3a',0);
INSERT INTO "people" VALUES('telegram:104','User104','en','none','',0);
INSERT INTO "people" VALUES('telegram:105','User105','en','none','',0);
INSERT INTO "people" VALUES('telegram:103','User103','en','none','',0);
CREATE TABLE policy (digest TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE previews (chat TEXT PRIMARY KEY, ref TEXT NOT NULL);
CREATE TABLE prompts (ref TEXT PRIMARY KEY, verb TEXT NOT NULL, call TEXT NOT NULL, subject TEXT NOT NULL DEFAULT '');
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
, repeat TEXT NOT NULL DEFAULT 'none', task TEXT, run TEXT, failures INTEGER NOT NULL DEFAULT 0, paused BOOLEAN NOT NULL DEFAULT FALSE, outside_text BOOLEAN NOT NULL DEFAULT TRUE);
INSERT INTO "reminders" VALUES('646a5600cffd60b53ccff057','telegram:101','telegram','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','{"account":"telegram:101","name":"User101","language":"en"}','Water the plants','2026-12-31T23:21:18.101277','UTC',1.79875927810127711299e+09,'none',NULL,NULL,0,0,1);
CREATE TABLE replies (
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    extra TEXT NOT NULL,
    PRIMARY KEY (turn, number)
);
INSERT INTO "replies" VALUES('01a2cdfa8884976041ca3655ddc0a33ca6cf',0,'','{}');
INSERT INTO "replies" VALUES('01a2cdfa8884976041ca3655ddc0a33ca6cf',1,'answer1x','{}');
INSERT INTO "replies" VALUES('01a2cdfa88f75175e96a466ad6d028244220',0,'','{}');
INSERT INTO "replies" VALUES('01a2cdfa88f75175e96a466ad6d028244220',1,'answer5x','{}');
INSERT INTO "replies" VALUES('01a2cdfa89400e8d3549def44f6562220f15',0,'','{}');
INSERT INTO "replies" VALUES('01a2cdfa89f5a39fe7a2e75a03b7d92f8588',0,'','{}');
INSERT INTO "replies" VALUES('01a2cdfa8a094e068b2fb301b4443e2ea421',0,'','{}');
INSERT INTO "replies" VALUES('01a2cdfa8d7a77023007b900e64f49d37a85',0,'Written **before** the upgrade. answer18x','{}');
INSERT INTO "replies" VALUES('01a2cdfa8d7ae1c8752b16f3cd0d3c3e6676',0,'','{}');
CREATE TABLE reports (
    chat TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    route TEXT NOT NULL,
    reader TEXT NOT NULL,
    since DOUBLE PRECISION,
    until DOUBLE PRECISION,
    attempts INTEGER NOT NULL
);
CREATE TABLE requests (
    call TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    -- Of an action's Idempotency-Key, or of an MCP call's tool and arguments until its outcome has been handed over.
    retry_key TEXT UNIQUE,
    -- Of the Idempotency-Key that an action was started with.
    start_key TEXT,
    -- Of the id of the MCP request that waits for the outcome.
    listener TEXT
, asked_key TEXT, handing_until DOUBLE PRECISION NOT NULL DEFAULT 0, whole_result TEXT);
CREATE TABLE seen (id TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
INSERT INTO "seen" VALUES('policy:765e6ceca32c381ae9b2d161',1.79875207791446208947e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/1',1.79875207795528745655e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/3',1.79875207807080340384e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/102/6',1.79875207814394116401e+09);
INSERT INTO "seen" VALUES('telegram:press:10',1.79875207820232200627e+09);
INSERT INTO "seen" VALUES('telegram:press:11',1.79875207824270391459e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/999/12',1.79875207827623963359e+09);
INSERT INTO "seen" VALUES('telegram:press:14',1.79875207828804397581e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/101/15',1.79875207832561063766e+09);
INSERT INTO "seen" VALUES('slack:CJOINED/1798752078.500001',1.79875207834543752666e+09);
INSERT INTO "seen" VALUES('telegram:press:24',1.79875207919308853152e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/104/25',1798752079.22579);
INSERT INTO "seen" VALUES('telegram:7000000001/105/26',1.79875207922639203071e+09);
INSERT INTO "seen" VALUES('telegram:7000000001/103/27',1.79875208118607044218e+09);
CREATE TABLE told (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    account TEXT NOT NULL,
    text TEXT NOT NULL,
    outside_text BOOLEAN NOT NULL
);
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
, own_words TEXT NOT NULL DEFAULT '', outside_text BOOLEAN NOT NULL DEFAULT TRUE, erases_files BOOLEAN NOT NULL DEFAULT FALSE, outcome TEXT NOT NULL DEFAULT '', ended_at DOUBLE PRECISION, error TEXT NOT NULL DEFAULT '', left_open BOOLEAN NOT NULL DEFAULT FALSE, scheduled BOOLEAN NOT NULL DEFAULT FALSE);
INSERT INTO "turns" VALUES(1,'01a2cdfa8884976041ca3655ddc0a33ca6cf','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','question1x Look up plum, 李子.','question1x Look up plum, 李子.','[]','[]',NULL,0,1,1,0.0,1.79875207795528745655e+09,'question1x Look up plum, 李子.',0,0,'answered',1.79875207805446100236e+09,'',0,0);
INSERT INTO "turns" VALUES(2,'01a2cdfa88f75175e96a466ad6d028244220','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','question5x','question5x','[]','[]',NULL,0,2,1,0.0,1.79875207807080340384e+09,'question5x',0,0,'answered',1.79875207812433457379e+09,'',0,0);
INSERT INTO "turns" VALUES(3,'01a2cdfa89400e8d3549def44f6562220f15','telegram:102','telegram:102','{"account":"telegram:102","name":"User102","language":"en"}','{"platform":"telegram","room":"102","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:102"}','question9x','question9x','[]','[]',NULL,1,1,0,0.0,1.79875207814394116401e+09,'question9x',0,0,'',NULL,'',0,0);
INSERT INTO "turns" VALUES(4,'01a2cdfa89f5a39fe7a2e75a03b7d92f8588','telegram:101','telegram:101','{"account":"telegram:101","name":"User101","language":"en"}','{"platform":"telegram","room":"101","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:101"}','question13x','question13x','[]','[]',NULL,1,3,0,0.0,1.79875207832561063766e+09,'question13x',0,0,'',NULL,'',0,0);
INSERT INTO "turns" VALUES(5,'01a2cdfa8a094e068b2fb301b4443e2ea421','slack:CJOINED/1798752078.500001','slack:UUSER','{"account":"slack:UUSER","name":"UUSER","language":"en"}','{"platform":"slack","room":"CJOINED","thread":"1798752078.500001","private":false,"title":"#general","first_room":"","hints":{},"asker":"slack:UUSER"}','question12x','UUSER: question12x','[]','[]',NULL,1,1,0,0.0,1.79875207834543752666e+09,'question12x',0,0,'',NULL,'',0,0);
INSERT INTO "turns" VALUES(6,'01a2cdfa8d7a77023007b900e64f49d37a85','telegram:104','telegram:104','{"account":"telegram:104","name":"User104","language":"en"}','{"platform":"telegram","room":"104","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:104"}','question18x','question18x','[]','[]',NULL,0,1,1,0.0,1798752079.22579,'question18x',0,0,'answered',1.79875207927158522599e+09,'',0,0);
INSERT INTO "turns" VALUES(7,'01a2cdfa8d7ae1c8752b16f3cd0d3c3e6676','telegram:105','telegram:105','{"account":"telegram:105","name":"User105","language":"en"}','{"platform":"telegram","room":"105","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:105"}','question19x','question19x','[]','[]',NULL,1,1,0,0.0,1.79875207922639203071e+09,'question19x',0,0,'',NULL,'',0,0);
INSERT INTO "turns" VALUES(8,'01a2cdfa952298f8b2a6c2f2bec2c45729d0','telegram:103','telegram:103','{"account":"telegram:103","name":"User103","language":"en"}','{"platform":"telegram","room":"103","thread":"","private":true,"title":"","first_room":"","hints":{},"asker":"telegram:103"}','question23x Are you there?','question23x Are you there?','[]','[]',NULL,1,1,1,0.0,1.79875208118607044218e+09,'question23x Are you there?',0,0,'',NULL,'',0,0);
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
INSERT INTO "usage" VALUES('01a2cdfa8884976041ca3655ddc0a33ca6cf','01a2cdfa88c608f8ac352c694a5a560632cf','telegram:101',20818,1.79875207802471327777e+09,152,'127.0.0.1','scripted',102,0,5.52958400003262795507e-02);
INSERT INTO "usage" VALUES('01a2cdfa8884976041ca3655ddc0a33ca6cf','01a2cdfa88e02c4fa569741f6360dde287c1','telegram:101',20818,1.79875207805446100236e+09,156,'127.0.0.1','scripted',106,0,0.00289553199945658);
INSERT INTO "usage" VALUES('01a2cdfa88f75175e96a466ad6d028244220','01a2cdfa8902e11abfbe381eb3a26ca3c58b','telegram:101',20818,1.79875207808929848669e+09,161,'127.0.0.1','scripted',111,0,4.3477720000737463124e-03);
INSERT INTO "usage" VALUES('01a2cdfa88f75175e96a466ad6d028244220','01a2cdfa892bb57b4b70f865af2ad33d0a79','telegram:101',20818,1.79875207812433457379e+09,181,'127.0.0.1','scripted',131,0,6.94854299945291131734e-03);
INSERT INTO "usage" VALUES('01a2cdfa89400e8d3549def44f6562220f15','01a2cdfa894b844c296511f9ecf06a97428b','telegram:102',20818,1.79875207816153550146e+09,148,'127.0.0.1','scripted',98,0,2.59936699967511231079e-03);
INSERT INTO "usage" VALUES('01a2cdfa89f5a39fe7a2e75a03b7d92f8588','01a2cdfa8a0d4f548391901e72faafd9f964','telegram:101',20818,1.79875207835406565669e+09,186,'127.0.0.1','scripted',136,0,1.45416510003997245803e-02);
INSERT INTO "usage" VALUES('01a2cdfa8a094e068b2fb301b4443e2ea421','01a2cdfa8a2632194737c08156ea14b4842e','slack:UUSER',20818,1.79875207838198471069e+09,158,'127.0.0.1','scripted',108,0,1.09431030004998319782e-02);
INSERT INTO "usage" VALUES('01a2cdfa8d7a77023007b900e64f49d37a85','01a2cdfa8da0ef451b00a9f7eb66f2d5a767','telegram:104',20818,1.79875207927158522599e+09,148,'127.0.0.1','scripted',98,0,1.04605090000404743477e-02);
INSERT INTO "usage" VALUES('01a2cdfa8d7ae1c8752b16f3cd0d3c3e6676','01a2cdfa8da6d42bac83f90e84c23672e9a1','telegram:105',20818,1.79875207927784132961e+09,148,'127.0.0.1','scripted',98,0,1.50171420000333455391e-02);
CREATE TABLE "votes" (
    call TEXT NOT NULL REFERENCES "calls" (id) ON DELETE CASCADE,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL, with_code BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (call, account)
);
INSERT INTO "votes" VALUES('ac0f27f4bc99b0ad19e70f7c','telegram:1','User1',1.79875207820232200627e+09,0);
INSERT INTO "votes" VALUES('ac0f27f4bc99b0ad19e70f7c','telegram:2','User2',1.79875207824270391459e+09,0);
INSERT INTO "votes" VALUES('9bab13b04889504a089d489f','telegram:1','User1',1.79875207919308853152e+09,0);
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
CREATE INDEX calls_unresolved ON calls (tool) WHERE unresolved;
CREATE INDEX audit_restores ON audit (at) WHERE event = 'restored';
CREATE INDEX requests_of_asked_key ON requests (asked_key) WHERE asked_key IS NOT NULL;
CREATE INDEX votes_of_account ON votes (account, at);
CREATE INDEX told_of_chat ON told (chat, id);
CREATE INDEX requests_with_whole_result ON requests (call) WHERE whole_result IS NOT NULL;
CREATE INDEX home_tabs_due ON home_tabs (platform, due_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('calls',7);
INSERT INTO "sqlite_sequence" VALUES('turns',8);
INSERT INTO "sqlite_sequence" VALUES('outbox',38);
INSERT INTO "sqlite_sequence" VALUES('audit',10);
COMMIT;
