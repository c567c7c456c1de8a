PRAGMA page_size = 4096;
PRAGMA application_id = 1684434017;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE choices (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL, annotator TEXT NOT NULL, action TEXT NOT NULL, type TEXT,
        labels TEXT, mode TEXT NOT NULL, time TEXT NOT NULL, corrects INTEGER NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL);
INSERT INTO "choices" VALUES(1,'c380ee44e483366eb540eaa33d1669bce1e28f5a','annotator-a','label','fix','[]','annotation','2027-01-04T14:12:59.165271Z',0,0,1);
INSERT INTO "choices" VALUES(2,'c380ee44e483366eb540eaa33d1669bce1e28f5a','annotator-b','label','chore',NULL,'annotation','2027-01-04T14:12:59.220914Z',0,0,3);
INSERT INTO "choices" VALUES(3,'9b9d1b50665d79d63ed7d66dea2bcab13a8668eb','annotator-a','label','fix','["network", "\u00e1rea, b|c"]','correction','2027-01-04T14:12:59.297111Z',1,0,4);
INSERT INTO "choices" VALUES(4,'9b9d1b50665d79d63ed7d66dea2bcab13a8668eb','annotator-b','label','feat',NULL,'blind','2027-01-04T14:12:59.351203Z',0,0,5);
INSERT INTO "choices" VALUES(5,'01ceabc9d4ead7451d94cb88d4d236e66a6e6b53','annotator-b','skip',NULL,NULL,'annotation','2027-01-04T14:12:59.396924Z',0,0,6);
INSERT INTO "choices" VALUES(6,'01ceabc9d4ead7451d94cb88d4d236e66a6e6b53','annotator-b','label','docs',NULL,'annotation','2027-01-04T14:12:59.458207Z',0,1,8);
INSERT INTO "choices" VALUES(7,'01ceabc9d4ead7451d94cb88d4d236e66a6e6b53','annotator-a','label','style',NULL,'annotation','2027-01-04T14:12:59.529728Z',0,0,9);
INSERT INTO "choices" VALUES(8,'01ceabc9d4ead7451d94cb88d4d236e66a6e6b53','annotator-a','reject',NULL,NULL,'annotation','2027-01-04T14:12:59.571204Z',0,0,10);
CREATE TABLE subjects (id TEXT PRIMARY KEY, title TEXT NOT NULL, repo TEXT NOT NULL, record TEXT);
INSERT INTO "subjects" VALUES('c380ee44e483366eb540eaa33d1669bce1e28f5a','Round refunds down','',NULL);
INSERT INTO "subjects" VALUES('9b9d1b50665d79d63ed7d66dea2bcab13a8668eb','feat: wait longer','',NULL);
INSERT INTO "subjects" VALUES('01ceabc9d4ead7451d94cb88d4d236e66a6e6b53','=Färbe den Knopf','',NULL);
CREATE INDEX by_change ON choices (id);
CREATE INDEX by_annotator ON choices (annotator, time);
CREATE INDEX by_revision ON choices (revision);
CREATE INDEX corrections ON choices (time) WHERE corrects AND NOT undone;
COMMIT;
