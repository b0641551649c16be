SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.effects_entries (
    key text NOT NULL,
    version bigint NOT NULL,
    expires_at bigint,
    value text NOT NULL
);
CREATE TABLE public.effects_ledger (
    key text NOT NULL,
    state text NOT NULL,
    changed_at bigint NOT NULL,
    owner text,
    attempt bigint,
    resendable integer NOT NULL,
    node text NOT NULL,
    case_id text NOT NULL,
    reason text,
    body text,
    reply text
);
CREATE TABLE public.effects_locks (
    key text NOT NULL,
    holder text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.effects_owners (
    id text NOT NULL,
    machine text NOT NULL,
    pid bigint NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.effects_schema (
    version integer NOT NULL
);
CREATE TABLE public.effects_waits (
    key text NOT NULL,
    version bigint NOT NULL,
    state text NOT NULL,
    address text NOT NULL,
    node text NOT NULL,
    app text NOT NULL,
    case_id text NOT NULL,
    is_local integer NOT NULL,
    opened_at bigint NOT NULL,
    deadline bigint NOT NULL,
    expected_at bigint,
    finished_at bigint,
    counter bigint NOT NULL,
    started integer NOT NULL,
    repeats bigint NOT NULL,
    ending text,
    key_hash text,
    secret text,
    identity text NOT NULL,
    token text,
    taker text,
    resume text,
    due_at bigint,
    tries bigint NOT NULL,
    notes text NOT NULL,
    failure text,
    headers text NOT NULL,
    data text NOT NULL,
    body text NOT NULL,
    message text
);
INSERT INTO public.effects_entries VALUES ('cursor:stored:a707925ec267f2c19e36a25f03e65f13', 16062666149048, 1801867026594, '{"pages":1,"items":1,"recent":"h5EdGu1QmHe","landmarks":"h5EdGu1QmHe","at":"2-key-of-the-list","finished":false}');
INSERT INTO public.effects_entries VALUES ('pages:64a95464ce8aa79ebbe74844ddd1f9b5', 46438697623692, 1801867026707, 'h5EdGu1QmHeHp9GBv7TgOwM1u4Sc28uxkZ8VGl2OQJRX0rVkPUSjKXvqbiHK29cZcMGmFGyLK2736oc3-dbbnrNz4U72Xq-_t_PrXo273eM99Tv0WR02X6LTiqPUxObdWWkveE-TghVu0lq2HLxW71ieH70gJqVb2FdhkdmYoIRDR6qe-rpdfl0zVe2Bygu5j_RyxAFxFfcwJy6PiICRL5xcKeXUhVv0cNJophUJn7vJDRJxS-R0vkHEm9hjIJNgmJdf77UC8QOrKFS2q-uXJXDUjoveTMuaeIWElkfaiMRI7-IxAJ2kcLKC9NU7d5d5V1I51VeYnJxhXJoeE9C9lQ4pYHdriV3c_5wKRLJFUM7zd0hAkZZ5ELr62x4pT1Hnlrd8CknquwqKZPhCggGWkEjShUYQiEl4MnyCsLoUbVLWZvc42PyQvvlFYMkvF_wJa2PT15r5qetqyWlmCGO1ZxhS4xyTtLSinwHp6qxFwJt_N_6z0bQ6px4aIglckP3ZkdEauj8KSyoAYA2A5GBxT5NCdhkdNnSswGa0YtdgEj8dvafdgE4A3YhAg6YWz5BBEw19JmlGtZ49OFugOmdTeGE2_s0ZIXT3GYeaHB8_j0Xeh9Xt2qulKzSn8CfKMkQOVGoxlW7OIvx10tns8gMyBov_JVGw8IwY_nIweT6rRxa6ANG_W1lxBBpkugp7Kwpe');
INSERT INTO public.effects_entries VALUES ('watermark:list.changed:a6dbe676fe544ae40a4366414f9371c2', 99087220475430, NULL, '3');
INSERT INTO public.effects_entries VALUES ('receipt:8f27b86f95304677829a3e4170aacfe6', 41188444024110, 1801867026734, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:40ee61009fc87925bd5efef36494a6ef', 66325677764248, 1801867026737, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('state:own:20363bef91e763385244e07c589d89fb', 36552330769228, 1833403026737, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:e8131c88dff33d57eb27ba9168495d6b', 54576263497077, 1801867026744, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:all', 44856933287258, NULL, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('receipt:83befbf136abe343921a0afe19055e0b', 47149643959510, 1801867026746, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('state:own:c80081a75dccded007d173de66ccea91', 99192385501604, 1833403026746, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:10e214c079cff50d1db05583fc13b1a9', 37586121022937, 1801867026751, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:76f78151826c68719ae12ed3d9654da0', 46673936987291, 1801867026757, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:count', 56220490470492, NULL, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('receipt:58360dee634e1ac6ead77ccbb6322c01', 41821930314394, 1801867026764, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:10c48deb6c43b7a477be36d02279cf96', 40736935365283, 1801867026774, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:book', 57371471267140, NULL, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('started:962040519a6b0520b42fccecda60ee4a', 11866587705561, 1833403026786, '{"id":"stamped","ref":"19023164-6b2c-4a7c-a4c6-7770a6ec0b6e"}');
INSERT INTO public.effects_entries VALUES ('held:c6b0429b4f2abb8023f1a68f2fa40c1c-0', 134789753191296, 1801867026795, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"c1527248-20a8-442b-a0c8-274564018a8f","process-id":"3d6be62c-3d9c-48de-8ddb-7ed99ac0e53e","parent-id":"","previous-node-id":"22f4c7a9c73099ce9e173700","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"ed72f3019d04ef2ee0c1e1dc","node-name":"receipt","worker-followers":"[]"},"body":"{\"id\":\"paused\",\"receipt\":\"043c7573-6442-494e-8a25-d5c5351096a2\"}"}');
INSERT INTO public.effects_entries VALUES ('held:c13ce9bd894527d1691fc4a2ea84c3c7-0', 27597598937381, 1801867026806, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"8c2f89a5-fe84-469b-aaa9-5ff6107ab986","process-id":"007664b1-c5da-4b3e-8ac3-127b57347be6","parent-id":"","previous-node-id":"9c92eec47049e58f5c710acf","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"9f5512f27cdaeaaee13b08b6","node-name":"order.notified","worker-followers":"[]","effect":"order.notified","effect-outcome":"ok","effect-status":"200","effect-counter":"1","result-code":"0","result-message":"Processed successfully.","effect-pass":"1"},"body":"{\"id\":\"ended-post\",\"reply\":{\"by\":\"0.1.0\"}}"}');
INSERT INTO public.effects_entries VALUES ('started:0a2fd49d24fe8ec26606b2774b22c197', 4335285972379, 1833403026817, '{"ref":"2c2dc667-902e-4a3a-a7e9-488b8d3115ff"}');
INSERT INTO public.effects_entries VALUES ('receipt:4bd6cc15f49ba2bea170bb9630610f48', 85427883985151, 1801867026819, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('state:pages:5c66ee7758a91a42d76c8d26101da9ea', 122290052870321, 1833403026820, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('held:45c8056ea9d5f15046e0b3674996aafa-1', 47077899385178, 1801867026832, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"2270822a-92ac-4cf6-8696-dcab805deba7","process-id":"4e6ce3c4-9d7b-4b8a-a371-2a1f4263d48f","parent-id":"cac6a499-41bd-44f8-b16e-67a4ca21dd98","previous-node-id":"8691e8583d2e47d8c5699714","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"e488b6c7baade9d6a8678be9","node-name":"order.notified","worker-followers":"[]","effect":"order.notified","effect-outcome":"ok","effect-started":"","effect-page":"1","effect-status":"200","effect-counter":"1","result-code":"0","result-message":"Processed successfully.","effect-pass":"1"},"body":"{\"id\":1,\"reply\":{\"by\":\"0.1.0\"}}"}');
INSERT INTO public.effects_entries VALUES ('held:d3175ee369b17f60f5c57ba0ececd7f1-0', 110699401158086, 1801867026840, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"73ffe1b4-9fe3-4780-bc63-3dbeaf23b5a1","process-id":"f0c01dba-ca3a-4495-8a16-ff3ec7eebf31","parent-id":"","previous-node-id":"037beb62dc8ac272f11d9262","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"dbf09e820b34750804637927","node-name":"receipt","worker-followers":"[]"},"body":"{\"id\":\"ended-code\",\"receipt\":\"22003761-b196-4792-85b5-2a3bcde0d762\"}"}');
INSERT INTO public.effects_entries VALUES ('started:4eb126be03efb585a9c9a47dd73db874', 113421885419370, 1833403026845, '{"ref":"2a67665a-0325-48a3-af84-4f6ca6140bec"}');
INSERT INTO public.effects_entries VALUES ('receipt:628f2f32cb958c0029e2f42e482f5c13', 3651239423937, 1801867026847, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:b2534cabc9d63c02c57f64886db8ed5b', 134800896210263, 1801867026854, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:pages:3b9a0c61201acaeb08f41baea534ea4f', 77924235356751, 1833403026854, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('started:535a907655c9142e73450230475b6e95', 77914527408382, 1833403029125, '{"id":"parked-stamped","ref":"cbe3b97f-a525-400e-9d19-db7e70eebc96"}');
INSERT INTO public.effects_entries VALUES ('oauth2:1:e8342ba8a6da857896092f6c3490c79bcdfd012247e70247785813b74916fb5a', 16165127331835, NULL, 'c5smRkZOBkNE-c86.5XWIqMfajeLlBSWQJTTiOg.z5FJicwxgaliGNZQ4bqgrxZXpc9cB_Hyw3Q71orvt6DB5pAATPfNjtRjmobn09_BUuFWqxO6OPFwpGQwBYiE_w2L7bJ9W1UdpkvssaxKp1-sxncx4tedW2T1yg_QcR_4KjhJ4FYmUvQmBSu0PgRRiHD4SBlU6gXDgjLNNNde6wwX3Kame2E8xT6XmeIhCVeZptWYmsracGv0OrLuj9DDqKwQTf8ADPWnur3NnPZiyhdaGK3g1j_6dwDLAFX0FLJlOAmEUPjUf4abTLrN_7ANawGunYQHVMmBssRnBDud');
INSERT INTO public.effects_ledger VALUES ('a036e9100798b9e64e55af15b4f67485', 'done', 1798843021754, NULL, 1, 0, 'order', 'e229c2bc-ffed-4daa-b2b8-cc89a522d4d9', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('2feb05b108f3716d418c836da52843b5', 'done', 1798843021771, NULL, 2, 0, 'order', 'c25a7da8-1160-4aef-a44f-0c853959fe14', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ccbd603b6718b31c3d975806998db5f1', 'done', 1798843021796, NULL, 3, 0, 'invoice', 'c25a7da8-1160-4aef-a44f-0c853959fe14', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('0299d98491baa31f328adfbd91d585b7', 'done', 1798843021802, NULL, 4, 0, 'order', '37a4be91-112e-452b-bea7-5d71511b88a9', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7cda60c5d02d9a470125b44e0566db2d', 'done', 1798843021813, NULL, 5, 0, 'invoice', '37a4be91-112e-452b-bea7-5d71511b88a9', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('73bebb2a7a747c3b45190bd23a6616de', 'done', 1798843021841, NULL, 6, 0, 'order', 'b8cbb23c-cfc5-4cf7-8d96-09a4b4fcaa19', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('79b70a9989f57605e05d6351ce0536cf', 'done', 1798843021879, NULL, 7, 0, 'order', 'c83afa2a-a207-4b9d-8775-e322c6f13e7b', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('5a3baadb33985fffa1e2c3fca846da70', 'done', 1798843021893, NULL, 8, 0, 'order', 'b5b17efc-bd3e-4194-a3a4-e7e398ff211e', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('40af5cfb43e0ff736953c3b802f05d8b', 'done', 1798843021910, NULL, 9, 0, 'order', 'b5b17efc-bd3e-4194-a3a4-e7e398ff211e', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('816f87f74f2d673203b1903bb427c287', 'done', 1798843021938, NULL, 10, 0, 'order', '9908926e-995f-45a7-86bf-8644fae8aef4', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('532d72c884975a7dc1423e4c25ac6757', 'done', 1798843021952, NULL, 11, 0, 'invoice', '9908926e-995f-45a7-86bf-8644fae8aef4', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('24da81c198de626c170013bad057c5d2', 'done', 1798843021957, NULL, 12, 0, 'order', 'c215f6fc-0c3d-4b1c-8136-2d5d2cdce115', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('8ffaa0486701ccab05f56adeb2fc5184', 'done', 1798843021962, NULL, 13, 0, 'invoice', 'c215f6fc-0c3d-4b1c-8136-2d5d2cdce115', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('541c92a45d6ce8ac96e9ae5f008fc7d0', 'done', 1798843021967, NULL, 14, 0, 'invoice', 'cb47b204-f416-492e-942a-e75774edf52a', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('4b08f3015e668dd4ceb11dae52b085bc', 'done', 1798843025472, NULL, 15, 0, 'order', '13b64e6e-5dd8-44b1-b26a-0178ecd55793', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('a058aabcaa87da772beceb93b71e016f', 'done', 1798843026479, NULL, 16, 0, 'order', '48dfc834-1d97-40af-9d2d-683928bfbd1e', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('562f89734fc7abc25233d8f3b0ce6502', 'done', 1798843026484, NULL, 17, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b83c990c322bdf2af2f7732e85df2736', 'done', 1798843026488, NULL, 18, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('e1b9ed3484e60c6d38e1983612b675fc', 'done', 1798843026492, NULL, 19, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('1a68d59de388389ed5e280181c3d8a01', 'done', 1798843026496, NULL, 20, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d9f5ce2b589079a5a9f3e6fcacb57238', 'done', 1798843026501, NULL, 21, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7ddbcffadf24a8d24802453cefc8292d', 'done', 1798843026507, NULL, 22, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b31a92ffb118d66cc9c6d526a9e47143', 'done', 1798843026511, NULL, 23, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('836043f0e25de8bf4b31e2c4a703c95f', 'done', 1798843026515, NULL, 24, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('92147b7ceb27278ad4e09033a9250fde', 'done', 1798843026519, NULL, 25, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('6132a446626661860f37483303f195ad', 'done', 1798843026525, NULL, 26, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('2deeb863bb333bd31ca2bf4bc9621cc7', 'done', 1798843026529, NULL, 27, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('91fee1135822c765f74c792cf1552e45', 'done', 1798843026533, NULL, 28, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('eb418fdae5643760cb7234e542315842', 'done', 1798843026536, NULL, 29, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('fb8e0c97b4db2269493470900662f2c2', 'done', 1798843026540, NULL, 30, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ff94657a1999b57984900fde340d2195', 'done', 1798843026543, NULL, 31, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('5522d15403cfd6b18eea612fcfa4e4cb', 'done', 1798843026546, NULL, 32, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('61b6ba22be61d85ef4032283d98792cf', 'done', 1798843026549, NULL, 33, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b061066aeaef30367f60b13c7a17e053', 'done', 1798843026553, NULL, 34, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7ada354c64729042502e572e79e4af25', 'done', 1798843026556, NULL, 35, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('56c4c6953793c2019fae443ed92d75bf', 'done', 1798843026559, NULL, 36, 0, 'order', 'dcf59b37-4408-4b36-b4fb-81fdbad58170', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f84cfdff40f09a9c84467350d976181b', 'done', 1798843026563, NULL, 37, 0, 'order', 'dd07ad8d-0ace-4802-bb80-51279486be9c', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f1558257e97310edd3dfcd59e7071da7', 'done', 1798843026567, NULL, 38, 0, 'order', '75b152fe-7a22-4cfa-88b6-2a62511d4952', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('9bafef3c82d07f2cd3f8f22ae14d5b7a', 'done', 1798843026570, NULL, 39, 0, 'order', '75b152fe-7a22-4cfa-88b6-2a62511d4952', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('bba85be6d1a8f89cb60d63b409165815', 'done', 1798843026575, NULL, 40, 1, 'order.keyed', '1acc0d11-a3bc-4df3-a897-1ba615b447cc', NULL, NULL, '{"status":503,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('bfccb2b6fb5c40d9e0bfcdd631576756', 'done', 1798843026579, NULL, 41, 0, 'order', '0d7b3038-8221-4f72-9eee-e1c48e477ea2', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('af6faf959c37db733bdcb2fdea4dce0f', 'kept', 1798843026584, NULL, 42, 0, 'order.shared', '4eb44ace-add8-47a8-98ad-8796eb822908', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"total":12}');
INSERT INTO public.effects_ledger VALUES ('2f5b0ab4d4b9dadf4e3b697d4e53b09a', 'uncertain', 1798843026587, NULL, 43, 0, 'order', '056b43ef-4244-42b7-a5e9-8fa39a11a62f', 'No whole reply came from http://127.0.0.1:39117: the connection was closed.', '{"id":"uncertain"}', '{"status":502,"failure":{"stage":"unanswered","reason":"No whole reply came from http://127.0.0.1:39117: the connection was closed."}}
');
INSERT INTO public.effects_ledger VALUES ('6b6db3ed84307ff2d3d4a8b057be8bf4', 'done', 1798843026598, NULL, 44, 0, 'list.posted', 'b3a522fb-a32f-4b7b-8e80-477ffb1fb156', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":1,"by":"0.1.0"}],"next":"2"}');
INSERT INTO public.effects_ledger VALUES ('4544223758f1b71bdbdb2199b7efdb0b', 'done', 1798843026602, NULL, 45, 0, 'list.posted', 'b3a522fb-a32f-4b7b-8e80-477ffb1fb156', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":2,"by":"0.1.0"}],"next":"3"}');
INSERT INTO public.effects_ledger VALUES ('0701a26618e2a08850fd0c51eb23cc19', 'done', 1798843026605, NULL, 46, 0, 'list.posted', '286ee4ed-ae47-4e5f-9011-79f84e5d569d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":1,"by":"0.1.0"}],"next":"2"}');
INSERT INTO public.effects_ledger VALUES ('e54cbc38e565b35ecd6197f6ad5637d7', 'done', 1798843026608, NULL, 47, 0, 'list.posted', '286ee4ed-ae47-4e5f-9011-79f84e5d569d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":2,"by":"0.1.0"}],"next":"3"}');
INSERT INTO public.effects_ledger VALUES ('63d540622992e04ea81541cb906ee8b8', 'done', 1798843026611, NULL, 48, 0, 'list.posted', '286ee4ed-ae47-4e5f-9011-79f84e5d569d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":3,"by":"0.1.0"}],"next":null}');
INSERT INTO public.effects_ledger VALUES ('a9212ace86391dd5705d3df0616d0353', 'done', 1798843026739, NULL, 49, 0, 'order.counted', 'ca1f83b7-83e7-45c0-be68-5066004f6ce9', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('0d35dadb9e168f3909d35c90ca7b0eb0', 'done', 1798843026748, NULL, 50, 0, 'order.counted', '49366f11-601f-45fd-af62-21d5295e2830', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('1fb0143780afd781cdb38ab99c930a0c', 'done', 1798843026754, NULL, 51, 0, 'audit', '936f0d3a-a12d-4238-9e06-1046a4c63810', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('e8049e850c97b501ce6521e3f054e19c', 'done', 1798843026755, NULL, 52, 0, 'order.audited', '936f0d3a-a12d-4238-9e06-1046a4c63810', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('9cf9ff5246d5bed6e85e8475b893a7b2', 'done', 1798843026759, NULL, 53, 0, 'audit', '936f0d3a-a12d-4238-9e06-1046a4c63810', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('6bd0cb2e1b8267d902911ecb7d22836f', 'done', 1798843026762, NULL, 54, 0, 'audit', '1299aa7a-f04f-40b1-8ec4-b34f35f96e99', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('218774398aadf24fc26305f37a96b5dd', 'done', 1798843026765, NULL, 55, 0, 'audit', '1299aa7a-f04f-40b1-8ec4-b34f35f96e99', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('893b143bca347df944c9e4843d9b6097', 'done', 1798843026767, NULL, 56, 0, 'order.booked', '1299aa7a-f04f-40b1-8ec4-b34f35f96e99', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('9e3d5649f67d963113bfc33f7c7d2394', 'done', 1798843026769, NULL, 57, 0, 'audit', '1299aa7a-f04f-40b1-8ec4-b34f35f96e99', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('bc29e536084ba7bf4427f81b60397d57', 'done', 1798843026776, NULL, 58, 0, 'audit', '1299aa7a-f04f-40b1-8ec4-b34f35f96e99', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f53bc08a0436889e3516b2a413557c47', 'done', 1798843026780, NULL, 59, 0, 'audit', 'a16010cb-04d9-44d3-8573-dedd236b013e', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ba0f84f62a818e9718dde18acc230675', 'done', 1798843026785, NULL, 60, 0, 'order.stamped', 'a16010cb-04d9-44d3-8573-dedd236b013e', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('36dfdc056763c60bbc28a779c6bf3651', 'done', 1798843026791, NULL, 61, 0, 'audit', 'c1527248-20a8-442b-a0c8-274564018a8f', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('e8c1dd6b9ea0542f40418b9a1a6ced66', 'done', 1798843026794, NULL, 62, 0, 'notice', 'c1527248-20a8-442b-a0c8-274564018a8f', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('8eb76d72e7c4a9b027b2fc81513e7378', 'kept', 1798843026808, NULL, 63, 0, 'order.notified', '8c2f89a5-fe84-469b-aaa9-5ff6107ab986', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7783f17740c3e55449979b002dc97395', 'kept', 1798843026809, NULL, 64, 0, 'audit', '8c2f89a5-fe84-469b-aaa9-5ff6107ab986', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ff2065f797baae29cc318b138e9df666', 'kept', 1798843026813, NULL, 65, 0, 'notice', '8c2f89a5-fe84-469b-aaa9-5ff6107ab986', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('366607662588677187d30cfbf3c52475', 'done', 1798843026815, NULL, 66, 0, 'audit', '2270822a-92ac-4cf6-8696-dcab805deba7', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('6d3894a9572655cb05e69614297b1671', 'done', 1798843026822, NULL, 67, 0, 'audit', '2270822a-92ac-4cf6-8696-dcab805deba7', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b36ba82e073ba20a4ceed5060bfc8d5e', 'kept', 1798843026834, NULL, 68, 0, 'order.notified', '2270822a-92ac-4cf6-8696-dcab805deba7', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('28f071ce4efa251bea9fc19dfef63fc0', 'kept', 1798843026835, NULL, 70, 0, 'notice', '2270822a-92ac-4cf6-8696-dcab805deba7', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d5cefde2acb6c36aa028830c6a6bf5ae', 'kept', 1798843026836, NULL, 69, 0, 'audit', '2270822a-92ac-4cf6-8696-dcab805deba7', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('432bac8079a3c0052ca8f38bda1e4d5f', 'done', 1798843026844, NULL, 73, 0, 'audit', 'f00abef8-281b-47a1-950b-9f2d8598cb9d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('acc428b58434616d78087f65582a1514', 'done', 1798843026856, NULL, 75, 0, 'audit', 'f00abef8-281b-47a1-950b-9f2d8598cb9d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('2d8c4fd6c6ef6185768f7b7b265ffca4', 'done', 1798843029123, NULL, 76, 0, 'audit', 'f60093c4-25ac-419f-b0a5-18d7db226d59', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('a62baf6011ba0514601306aba4cc4b32', 'done', 1798843029192, NULL, 77, 0, 'invoice', 'fc4b990b-f1de-4003-b85f-7be79287987f', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('cbcc419ac96937fc94a5bd9030ec095b', 'done', 1798843029199, NULL, 78, 0, 'charge', '3e1fc23e-b158-4901-9d46-de00857177e2', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('cd5250baab8760c120a31cd766611166', 'done', 1798843029209, NULL, 79, 0, 'charge', 'c4f555e2-1a4e-4356-a173-099a99cfaf19', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('61fa2edf8b721a7b7adc9006c17c8862', 'done', 1798843029218, NULL, 80, 1, 'charge.keyed', 'ce0bc4eb-4252-424c-a478-ae09508a3485', NULL, NULL, '{"status":503,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('e17f4952d5fb5720bdcec104bce240d5', 'running', 1798843029231, '-6Hx-PKLdnct', 81, 0, 'order', 'b50f8c0f-82e8-43b7-9962-12d5ef02f57c', NULL, '{"id":"killed-collect"}', NULL);
INSERT INTO public.effects_ledger VALUES ('e2c107f6082bd93888245613e7276b23', 'running', 1798843032235, '-6Hx-PKLdnct', 82, 0, 'order', 'd91d0940-a7e1-4be3-b6b2-a93bea245b63', NULL, '{"id":"killed"}', NULL);
INSERT INTO public.effects_ledger VALUES ('93311ee0d06146b5c451f16e3242edf4', 'running', 1798843032256, '-6Hx-PKLdnct', 83, 1, 'order.keyed', 'fc5f6360-4e16-427e-ab06-bbcb5455dfe7', NULL, NULL, NULL);
INSERT INTO public.effects_ledger VALUES ('7ac49ea94c6e12d7e3eb7b18e9b14a61', 'kept', 1798843026841, NULL, 71, 0, 'audit', '73ffe1b4-9fe3-4780-bc63-3dbeaf23b5a1', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d7d190be22043a2c5dbb9ef5e431ad23', 'kept', 1798843026841, NULL, 72, 0, 'notice', '73ffe1b4-9fe3-4780-bc63-3dbeaf23b5a1', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('183e1511060a81d6e60ec762594f4bab', 'done', 1798843026849, NULL, 74, 0, 'audit', 'f00abef8-281b-47a1-950b-9f2d8598cb9d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_owners VALUES ('-6Hx-PKLdnct', 'scrubbed', 1, 1798843031717);
INSERT INTO public.effects_schema VALUES (1);
INSERT INTO public.effects_waits VALUES ('7732e70d519d6bfc4c23c1e913dfa140', 130707736816180, 'open', 'ed195123298fe4c617e37b05ea94a7df', 'approval', 'shop', 'open', 0, 1798843026862, 1801435026862, 1798843146862, NULL, 0, 1, 0, NULL, NULL, NULL, '87fda75f-4f39-4373-a4b1-f9a6c2fbfc6f
b60ccc62-cb71-4dc6-b954-0c9fda1735d8
8e94e1510666e6ad62d539d6
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"87fda75f-4f39-4373-a4b1-f9a6c2fbfc6f","process-id":"b60ccc62-cb71-4dc6-b954-0c9fda1735d8","parent-id":"","previous-node-id":"0f48f13612ca12e328aead47","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","limiter-key":"ann|crm;60;100","node-id":"8e94e1510666e6ad62d539d6","node-name":"approval","worker-followers":"[]"}', '{"note":"saved"}', '{"id":"open"}', NULL);
INSERT INTO public.effects_waits VALUES ('f2454dc42158f3f5175191d2eeb62e3f', 95682197568732, 'open', '5e4c9cb0558fa67be5526b71b355c5c0', 'approval', 'shop', 'listed', 0, 1798843026880, 1801435026880, 1798843146880, NULL, 0, 1, 0, NULL, NULL, NULL, '58214ac5-4a0a-42cd-ab1f-051af68110be
b20a9b89-c2f1-4bfd-aa66-2e884c340f3e
a8918359ebd62353fb27017b
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"58214ac5-4a0a-42cd-ab1f-051af68110be","process-id":"b20a9b89-c2f1-4bfd-aa66-2e884c340f3e","parent-id":"","previous-node-id":"e3980cb5f89dfb3d598bb7ec","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"a8918359ebd62353fb27017b","node-name":"approval","worker-followers":"[]"}', '{}', '{"id":"listed"}', NULL);
INSERT INTO public.effects_waits VALUES ('3c28bdfd3b4831a19dbb0489cf543e89', 44786911559063, 'settled', '09c7faa2839f4111d560fce7d91f9f3a', 'approval', 'shop', 'answered', 0, 1798843026882, 1801435026882, 1798843146882, NULL, 0, 1, 0, 'callback', NULL, NULL, 'e67bbc93-b7fe-43fe-9b56-8a09de8b4158
241cdf74-8f9c-465d-b88d-ef54837ea5c2
f1a238d121889b190149f47d
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"e67bbc93-b7fe-43fe-9b56-8a09de8b4158","process-id":"241cdf74-8f9c-465d-b88d-ef54837ea5c2","parent-id":"","previous-node-id":"33b55212d81b438d38b25de9","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"f1a238d121889b190149f47d","node-name":"approval","worker-followers":"[]"}', '{"answer":"yes"}', '{"id":"answered"}', NULL);
INSERT INTO public.effects_waits VALUES ('d39400e23bdff5ee1e9604aefd001b6a', 44300624521079, 'finished', 'de2755b944b95f3d9252835ce25e5044', 'approval', 'shop', 'finished', 0, 1798843026889, 1801435026889, NULL, 1798843026896, 0, 1, 0, 'callback', NULL, NULL, '230a8746-c21e-4100-9e67-671136fae1d9
e31b187a-509a-4634-9b37-a840040288c8
64858b223fa25048ace56ce0
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"230a8746-c21e-4100-9e67-671136fae1d9","process-id":"e31b187a-509a-4634-9b37-a840040288c8","parent-id":"","previous-node-id":"5153abb91759d3111f6d7a2a","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"64858b223fa25048ace56ce0","node-name":"approval","worker-followers":"[]"}', '{"answer":"yes"}', '{"id":"finished"}', NULL);
INSERT INTO public.effects_waits VALUES ('6a51bd6fbce80c4be8e263f9930679a1', 93779402536613, 'early', '04753d6c0842eb6b8c74b9b944f1bcf3', 'approval', 'shop', 'early', 0, 1798843026900, 1798929426900, NULL, NULL, 0, 1, 0, 'callback', NULL, NULL, '', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"correlation-id":"early"}', '{"answer":"yes"}', '{}', NULL);
INSERT INTO public.effects_waits VALUES ('3483da2ea3376d1b8b36b393beebc24c', 82294352146697, 'finished', '1cea7eaf463ada55a69d1ea77b01bf40', 'approval.short', 'shop', 'timed-out', 0, 1798843026903, 1798843028903, NULL, 1798843029110, 0, 1, 0, 'timeout', NULL, NULL, 'ed7614f9-f0e3-49be-969e-d4a1ceb86533
4fa717ca-3ddd-446d-8679-50b219f895e0
62bd4307a1fc7ec0bf5bf7d1
approval.short
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"ed7614f9-f0e3-49be-969e-d4a1ceb86533","process-id":"4fa717ca-3ddd-446d-8679-50b219f895e0","parent-id":"","previous-node-id":"1cb95cdaec4c559a24d1b6d5","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"62bd4307a1fc7ec0bf5bf7d1","node-name":"approval.short","worker-followers":"[]"}', '{"note":"saved"}', '{"id":"timed-out"}', NULL);
INSERT INTO public.effects_waits VALUES ('5b3a957d946f2a0ffa9f5cd079cd1ee9', 10038551237002, 'open', '693adde5c136a7db3d9bb3113589d25f', 'approval.parked', 'shop', 'parked', 0, 1798843029115, 1801435029115, NULL, NULL, 0, 1, 0, NULL, NULL, NULL, 'bbb0d63f-8cba-486c-af0e-81392c83097c
c1710fbd-33fc-4bc2-92ce-5eeac3e26450
b9718cdbf673c0e1cbb19153
approval.parked
0
', '68c463842e635852852780c3c73daa12', NULL, '{"topology":"orders","node":"resume"}', 1801435029115, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"bbb0d63f-8cba-486c-af0e-81392c83097c","process-id":"c1710fbd-33fc-4bc2-92ce-5eeac3e26450","parent-id":"","previous-node-id":"89939cf548a41b6d87810e36","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"parked","x-tenant":"north","node-id":"b9718cdbf673c0e1cbb19153","node-name":"approval.parked","worker-followers":"[{\"id\":\"443fc561a72527d72c7f40b2\",\"name\":\"invoice\"}]"}', '{}', '{"id":"parked"}', NULL);
INSERT INTO public.effects_waits VALUES ('341ac50371c304ecbb36c828d61cb0f6', 94518042923242, 'open', '1b9c8383e741d6b8fb46059ec07cb6e6', 'approval.stamped', 'shop', 'parked-stamped', 0, 1798843029124, 1801435029124, NULL, NULL, 0, 1, 0, NULL, NULL, NULL, 'f60093c4-25ac-419f-b0a5-18d7db226d59
a1796aae-a243-40b7-881e-8a9d4deec986
fdeb5d37d80bea7206391e1d
approval.stamped
0
', 'f649f4230402bd38168619cfe103ec55', NULL, '{"topology":"orders","node":"resume"}', 1801435029124, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"f60093c4-25ac-419f-b0a5-18d7db226d59","process-id":"a1796aae-a243-40b7-881e-8a9d4deec986","parent-id":"","previous-node-id":"8ee7fb18938f52e2edfe593e","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"parked-stamped","x-tenant":"north","node-id":"fdeb5d37d80bea7206391e1d","node-name":"approval.stamped","worker-followers":"[{\"id\":\"cb949fbc16439edf25bad664\",\"name\":\"invoice\"}]","effect-started":"approval.stamped"}', '{}', '{"id":"parked-stamped","ref":"cbe3b97f-a525-400e-9d19-db7e70eebc96"}', NULL);
INSERT INTO public.effects_waits VALUES ('9b592639fe070b0d0fd22427fe098224', 121493525111700, 'settled', '3ee8a2e6e8113c599531fb26cbf052c7', 'approval.parked', 'shop', 'resuming', 0, 1798843029127, 1801435029127, 1798843029131, NULL, 0, 1, 0, 'callback', NULL, NULL, '2aff4afc-2e50-4d41-a8c6-9e9ae787a26d
d66964ce-72bf-400d-8ec8-335b95d8aebf
9c982831d8851aea2bf8f780
approval.parked
0
', '2a6c6bfcce0e3756288c776e86e73f12', NULL, '{"topology":"orders","node":"resume"}', 1798843034133, 1, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"2aff4afc-2e50-4d41-a8c6-9e9ae787a26d","process-id":"d66964ce-72bf-400d-8ec8-335b95d8aebf","parent-id":"","previous-node-id":"71c5e62f21e8badd25c9e1c9","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"resuming","x-tenant":"north","node-id":"9c982831d8851aea2bf8f780","node-name":"approval.parked","worker-followers":"[{\"id\":\"6dfbe90f3bce21e94e5f41e3\",\"name\":\"invoice\"}]"}', '{"answer":"yes"}', '{"id":"resuming"}', NULL);
INSERT INTO public.effects_waits VALUES ('7fb74ac064e9784b2e5f44e0f6f44d84', 110631439782565, 'finished', '576eadee154ff978b0d3ac97f82fdf4d', 'approval.parked', 'shop', 'resumed', 0, 1798843029156, 1801435029155, NULL, 1798843029185, 0, 1, 0, 'callback', NULL, NULL, 'fc4b990b-f1de-4003-b85f-7be79287987f
4953f471-77b2-4948-b434-9c7ce86f5308
1f022c46a5c8125569510a4c
approval.parked
0
', '2652cadd381b4effaa829463e6ea7c3c', 'cd116bce-42c7-46c6-94fe-760a904d77f4', '{"topology":"orders","node":"resume"}', NULL, 1, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"fc4b990b-f1de-4003-b85f-7be79287987f","process-id":"4953f471-77b2-4948-b434-9c7ce86f5308","parent-id":"","previous-node-id":"c0076979eb2f576c2478c01e","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"resumed","x-tenant":"north","node-id":"1f022c46a5c8125569510a4c","node-name":"approval.parked","worker-followers":"[{\"id\":\"5f89744fb9097cab6e10a2c1\",\"name\":\"invoice\"}]"}', '{"answer":"yes"}', '{"id":"resumed"}', NULL);
INSERT INTO public.effects_waits VALUES ('eb56cebfc1994e0fccbb34982e3f3bf6', 27178340031251, 'open', '907dc1c43c31c440993c6a270328da49', 'charge', 'shop', '3e1fc23e-b158-4901-9d46-de00857177e2', 0, 1798843029195, 1801435029195, 1798843149195, NULL, 0, 1, 0, NULL, '5ce6aa3be0d50852a4b574ff92c00b396fd97c848f8f8cd2956ee0eca0ba41de', 'c8fc70f95199a46e63dae3207ca7b8f0', '3e1fc23e-b158-4901-9d46-de00857177e2
d5641da9-d888-4080-8659-bb74dc3d5e2e
7c2ace57b3a9a5758f763c9a
charge
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"3e1fc23e-b158-4901-9d46-de00857177e2","process-id":"d5641da9-d888-4080-8659-bb74dc3d5e2e","parent-id":"","previous-node-id":"371a9019639f28a42d063ef2","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"7c2ace57b3a9a5758f763c9a","node-name":"charge","worker-followers":"[]"}', '{}', '{"id":"awaiting"}', NULL);
INSERT INTO public.effects_waits VALUES ('2d384addb9b8d3acdf636b785a687c15', 19718290559964, 'open', '605ed51b4daf41c49e79c2ca0fa3fc31', 'charge', 'shop', 'c4f555e2-1a4e-4356-a173-099a99cfaf19', 0, 1798843029205, 1801435029205, 1798843149205, NULL, 0, 1, 0, NULL, '283f162746b61ed0a89e6be09de9a9749afc05f5e4885a5293cf07a1f9d04a73', '4e99624bde160dbfbb77e40decf917ac', 'c4f555e2-1a4e-4356-a173-099a99cfaf19
d1c45ae8-1082-4f6e-968b-a169eaf023b7
9c5da2ecd46c20ccb124e47d
charge
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"c4f555e2-1a4e-4356-a173-099a99cfaf19","process-id":"d1c45ae8-1082-4f6e-968b-a169eaf023b7","parent-id":"","previous-node-id":"eef15c4fd80c7f9d7abe58ed","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"9c5da2ecd46c20ccb124e47d","node-name":"charge","worker-followers":"[]"}', '{}', '{"id":"await-unacknowledged"}', NULL);
INSERT INTO public.effects_waits VALUES ('3d16baa144bf413570762a797eccd5ac', 65338817045086, 'open', 'e72ac43ed22f590ed88eef99f427dab1', 'charge.keyed', 'shop', 'ce0bc4eb-4252-424c-a478-ae09508a3485', 0, 1798843029213, 1801435029213, 1798843039218, NULL, 1, 0, 1, NULL, '90874ce58000692e90aa59d1e9fb11463372c3f7406799d6850e02d1c6fafcf5', 'b8e84c587c1d645090e7bf6ce919068f', 'ce0bc4eb-4252-424c-a478-ae09508a3485
aa9c652a-0d4f-455a-825e-b7d6f0cfb37f
0a457a6a320ed3c1cc5c0eb6
charge.keyed
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"ce0bc4eb-4252-424c-a478-ae09508a3485","process-id":"aa9c652a-0d4f-455a-825e-b7d6f0cfb37f","parent-id":"","previous-node-id":"71e49ff045ad5a0fde1af519","process-started":1798843021180,"sdk":"worker","source":"auto","topology-id":"814ad32df1ac7d5552985531","user":"orchesty","node-id":"0a457a6a320ed3c1cc5c0eb6","node-name":"charge.keyed","worker-followers":"[]"}', '{}', '{"id":"await-repeated"}', NULL);
ALTER TABLE ONLY public.effects_entries
    ADD CONSTRAINT effects_entries_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.effects_ledger
    ADD CONSTRAINT effects_ledger_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.effects_locks
    ADD CONSTRAINT effects_locks_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.effects_owners
    ADD CONSTRAINT effects_owners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.effects_schema
    ADD CONSTRAINT effects_schema_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.effects_waits
    ADD CONSTRAINT effects_waits_pkey PRIMARY KEY (key);
CREATE INDEX effects_entries_expiry ON public.effects_entries USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX effects_ledger_state ON public.effects_ledger USING btree (state, changed_at);
CREATE INDEX effects_waits_address ON public.effects_waits USING btree (address, opened_at);
CREATE INDEX effects_waits_due ON public.effects_waits USING btree (is_local, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX effects_waits_finished ON public.effects_waits USING btree (finished_at) WHERE (finished_at IS NOT NULL);
CREATE INDEX effects_waits_list ON public.effects_waits USING btree (state, opened_at, key, deadline, expected_at, node, case_id);
CREATE UNIQUE INDEX effects_waits_live ON public.effects_waits USING btree (address) WHERE (state = ANY (ARRAY['open'::text, 'early'::text]));
