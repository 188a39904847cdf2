BEGIN TRANSACTION;
CREATE TABLE tinlatch_devices (
            name TEXT PRIMARY KEY, peer BYTEA NOT NULL, last_contact DOUBLE PRECISION NOT NULL,
            suite TEXT NOT NULL, gateway_key TEXT NOT NULL);
INSERT INTO "tinlatch_devices" VALUES('shed',X'F453CC83068EA02B4BE650F602ABF7B440ECD67786468CC0ED13F69BB28361A3',1.79870161535712742807e+09,'julia','tnl1_public_julia_54kokylmgiuz2hr6qlo2lx22oezepukjylj2thycxjszunksm5os33q42y');
CREATE TABLE tinlatch_downlinks (
            serial BIGINT PRIMARY KEY, name TEXT NOT NULL, peer BYTEA NOT NULL, id BYTEA,
            payload BYTEA NOT NULL, expires DOUBLE PRECISION NOT NULL, origin TEXT NOT NULL,
            sender TEXT, sent DOUBLE PRECISION);
CREATE TABLE tinlatch_gateways (
            id TEXT PRIMARY KEY, step BIGINT NOT NULL, alive_until DOUBLE PRECISION NOT NULL);
INSERT INTO "tinlatch_gateways" VALUES('36626f67179d',24,0.0);
CREATE TABLE tinlatch_ids (
            name TEXT NOT NULL, id BYTEA NOT NULL, kept_until DOUBLE PRECISION NOT NULL,
            PRIMARY KEY (name, id));
CREATE TABLE tinlatch_intake (
            holder TEXT, term BIGINT NOT NULL, held_until DOUBLE PRECISION NOT NULL,
            client_id TEXT, caught_up DOUBLE PRECISION);
INSERT INTO "tinlatch_intake" VALUES(NULL,0,0.0,NULL,NULL);
CREATE TABLE tinlatch_meta (
            version INTEGER NOT NULL, counter BIGINT NOT NULL, waiting BIGINT NOT NULL);
INSERT INTO "tinlatch_meta" VALUES(2,26,0);
CREATE TABLE tinlatch_overflows (
            name TEXT PRIMARY KEY, mark TEXT NOT NULL, began DOUBLE PRECISION NOT NULL,
            latest DOUBLE PRECISION NOT NULL);
CREATE TABLE tinlatch_packets (
            serial BIGINT PRIMARY KEY, number INTEGER NOT NULL, digest BYTEA NOT NULL);
CREATE TABLE tinlatch_queues (
            name TEXT PRIMARY KEY, depth INTEGER NOT NULL, unsent INTEGER NOT NULL,
            changed BIGINT NOT NULL);
INSERT INTO "tinlatch_queues" VALUES('shed',0,0,26);
CREATE TABLE tinlatch_results (
            serial BIGINT PRIMARY KEY, downlink BIGINT NOT NULL, reporter TEXT NOT NULL,
            outcome TEXT NOT NULL, kept_until DOUBLE PRECISION NOT NULL);
CREATE TABLE tinlatch_resumption_totals (held BIGINT NOT NULL, voidings BIGINT NOT NULL);
INSERT INTO "tinlatch_resumption_totals" VALUES(1,0);
CREATE TABLE tinlatch_resumptions (
            id BYTEA PRIMARY KEY, peer BYTEA NOT NULL UNIQUE, counter INTEGER NOT NULL,
            resumption BYTEA NOT NULL, issued DOUBLE PRECISION NOT NULL, name TEXT NOT NULL);
INSERT INTO "tinlatch_resumptions" VALUES(X'4F91B427C921BEDE5FBD74C1',X'F453CC83068EA02B4BE650F602ABF7B440ECD67786468CC0ED13F69BB28361A3',5,X'01BEECE25805DA236E78B5634F91B427C921BEDE5FBD74C107E18EB7F763DA7C33CEF1A03459FDACFDAB54F7E01A4BE7A14418664E842DA405000702DF283927',1.79870161412230467794e+09,'shed');
CREATE INDEX tinlatch_downlinks_name ON tinlatch_downlinks (name, serial);
CREATE INDEX tinlatch_downlinks_expiry ON tinlatch_downlinks (sender, expires);
CREATE INDEX tinlatch_queues_changed ON tinlatch_queues (changed);
CREATE INDEX tinlatch_ids_age ON tinlatch_ids (kept_until);
CREATE INDEX tinlatch_results_reporter ON tinlatch_results (reporter, serial);
COMMIT;
