BEGIN TRANSACTION;
CREATE TABLE claim (
        one INTEGER PRIMARY KEY, token TEXT NOT NULL, owner TEXT NOT NULL, boot TEXT NOT NULL,
        due INTEGER NOT NULL);
CREATE TABLE faults (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL,
        type TEXT NOT NULL DEFAULT '',
        params TEXT NOT NULL DEFAULT '{}',
        record TEXT NOT NULL DEFAULT '{}',
        network INTEGER NOT NULL DEFAULT 0,
        boot TEXT NOT NULL DEFAULT '',
        due INTEGER NOT NULL DEFAULT 0,
        applied TEXT NOT NULL DEFAULT '{"proven":false,"evidence":{}}',
        healed TEXT NOT NULL DEFAULT '{"proven":false,"evidence":{}}');
INSERT INTO "faults" VALUES(1,'ended','ended','PauseProcess','{"service":"db"}','{}',0,'00000000-0000-0000-0000-000000000000',2500292,'{"evidence":{"service":"db","stopped":[21374]},"proven":true}','{"evidence":{"resumed":[21374],"service":"db"},"proven":true}');
INSERT INTO "faults" VALUES(2,'in-force','active','PauseProcess','{"service":"db"}','{}',0,'00000000-0000-0000-0000-000000000000',2560304,'{"evidence":{"service":"db","stopped":[21374]},"proven":true}','{"proven":false,"evidence":{}}');
CREATE TABLE helpers (fault TEXT NOT NULL, boot TEXT NOT NULL, process TEXT NOT NULL);
CREATE TABLE holds (
        service TEXT, kind TEXT, fault TEXT, boot TEXT NOT NULL, processes TEXT NOT NULL,
        PRIMARY KEY (service, kind, fault));
INSERT INTO "holds" VALUES('db','paused','in-force','00000000-0000-0000-0000-000000000000','[{"pid":21374,"started":250026}]');
CREATE INDEX in_force ON faults (number) WHERE state != 'ended';
CREATE TRIGGER release_all AFTER UPDATE OF state ON faults WHEN new.state = 'ended' BEGIN
        DELETE FROM helpers WHERE fault = new.id;
        DELETE FROM holds WHERE fault = new.id;
    END;
CREATE TRIGGER forget_oldest AFTER INSERT ON faults BEGIN
        DELETE FROM faults WHERE number <= new.number - 10000 AND state = 'ended';
    END;
COMMIT;
PRAGMA user_version = 1;
