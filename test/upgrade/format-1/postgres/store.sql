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
INSERT INTO public.effects_entries VALUES ('cursor:stored:a707925ec267f2c19e36a25f03e65f13', 103784024829544, 1801864226094, '{"pages":1,"items":1,"recent":"h5EdGu1QmHe","landmarks":"h5EdGu1QmHe","at":"2-key-of-the-list","finished":false}');
INSERT INTO public.effects_entries VALUES ('pages:7180fbbef39dd76dea8e79add0a887a5', 116134454288229, 1801864226521, 'h5EdGu1QmHeHp9GBv7TgOwM1u4Sc28uxkZ8VGl2OQJRX0rVkPUSjKXvqbiHK29cZcMGmFGyLK2736oc3-dbbnrNz4U72Xq-_t_PrXo273eM99Tv0WR02X6LTiqPUxObdWWkveE-TghVu0lq2HLxW71ieH70gJqVb2FdhkdmYoIRDR6qe-rpdfl0zVe2Bygu5j_RyxAFxFfcwJy6PiICRL5xcKeXUhVv0cNJophUJn7vJDRJxS-R0vkHEm9hjIJNgmJdf77UC8QOrKFS2q-uXJXDUjoveTMuaeIWElkfaiMRI7-IxAJ2kcLKC9NU7d5d5V1I51VeYnJxhXJoeE9C9lQ4pYHdriV3c_5wKRLJFUM7zd0hAkZZ5ELr62x4pT1Hnlrd8CknquwqKZPhCggGWkEjShUYQiEl4MnyCsLoUbVLWZvc42PyQvvlFYMkvF_wJa2PT15r5qetqyWlmCGO1ZxhS4xyTtLSinwHp6qxFwJt_N_6z0bQ6px4aIglckP3ZkdEauj8KSyoAYA2A5GBxT5NCdhkdNnSswGa0YtdgEj8dvafdgE4A3YhAg6YWz5BBEw19JmlGtZ49OFugOmdTeGE2_s0ZIXT3GYeaHB8_j0Xeh9Xt2qulKzSn8CfKMkQOVGoxlW7OIvx10tns8gMyBov_JVGw8IwY_nIweT6rRxa6ANG_W1lxBBpkugp7Kwpe');
INSERT INTO public.effects_entries VALUES ('watermark:list.changed:a6dbe676fe544ae40a4366414f9371c2', 48961375823232, NULL, '3');
INSERT INTO public.effects_entries VALUES ('receipt:666c045a63bf857a9a05200cdd0cb6f4', 55320809357766, 1801864226581, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:8a39c99c3153dabfb115600751c7e267', 104542338238980, 1801864226588, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('state:own:f4772a9124b485268db3865f8cf272c7', 56585750056088, 1833400226589, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:2dc5ab092226c330ab1b3ca05d414250', 76839777310509, 1801864226613, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:all', 2969369934175, NULL, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('receipt:331ad04d51a1f468d78ed9c09378bf01', 89996429201459, 1801864226621, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('state:own:edacac61047a30eeabc61f023aaae106', 9597819866930, 1833400226621, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:bee1d5ed1ddec1e3375119cf7749b266', 51777886923375, 1801864226638, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:9c98131e08744750efa67d6b5aacbc95', 119169447437071, 1801864226662, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:count', 117867381845465, NULL, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('receipt:2e600968f944b991122f6edb25dbe03e', 98908069216252, 1801864226692, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:1480e3b1a2f65beef6e217c018a3f650', 54433417541430, 1801864226741, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:book', 75530215499047, NULL, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('started:17838fc8de6d38d4e7b4e476598b9ae5', 135576597242095, 1833400226796, '{"id":"stamped","ref":"6066de1a-5c04-4d00-b511-0d265af8ab43"}');
INSERT INTO public.effects_entries VALUES ('held:e186aa451932428487f6b3ca99ec0582-0', 115076474793050, 1801864226829, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"e6de4b8b-aea5-4cd8-91cd-79e181d760b1","process-id":"3c8f451b-63cc-41ed-b02f-2d5c24c8ecbb","parent-id":"","previous-node-id":"5c5318f5df8961d46d74277e","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"eb6bb725aa0f9fd10d69a00e","node-name":"receipt","worker-followers":"[]"},"body":"{\"id\":\"paused\",\"receipt\":\"f9a99b8c-0914-4072-8ae0-aa60c7c5ea16\"}"}');
INSERT INTO public.effects_entries VALUES ('held:42573bd035114806422b9bd83db60d02-0', 83162846297919, 1801864226886, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"18073e64-3ac5-489b-b29f-873f07b9e8db","process-id":"b09ff3fb-068c-4e8a-b440-cba2e4d0c5a0","parent-id":"","previous-node-id":"6ed315a1d45c0587944cdab6","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"7abb31f7ce098719c709e8c7","node-name":"order.notified","worker-followers":"[]","effect":"order.notified","effect-outcome":"ok","effect-status":"200","effect-counter":"1","result-code":"0","result-message":"Processed successfully.","effect-pass":"1"},"body":"{\"id\":\"ended-post\",\"reply\":{\"by\":\"0.1.0\"}}"}');
INSERT INTO public.effects_entries VALUES ('held:5973f63d292686cb1ffef040e41fe59c-0', 93528657842396, 1801864226946, '{"headers":{"applications":"","content-type":"application/json","correlation-id":"a7ba6dce-25fc-47cc-8c00-6252feb9b0f9","process-id":"1306ba42-6b23-4cfd-9c75-f84ae3c97966","parent-id":"","previous-node-id":"0ff2904548f7ab75a548ca70","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"97f34abe364408819e5d3658","node-name":"receipt","worker-followers":"[]"},"body":"{\"id\":\"ended-code\",\"receipt\":\"5b59ac93-77d7-496a-9810-8ebd674e1c38\"}"}');
INSERT INTO public.effects_entries VALUES ('started:8b1d5fe8d36e529f5f176fa445f8c710', 82368743245614, 1833400226987, '{"ref":"688e0e33-bfaa-4f90-92f8-f87b6b1f574d"}');
INSERT INTO public.effects_entries VALUES ('receipt:bda0c4e233d49750b75b42afe51413d9', 82192254242077, 1801864226992, '{"n":1}');
INSERT INTO public.effects_entries VALUES ('receipt:96da953822eec0c6ae26729abaa5c230', 20309636589522, 1801864227019, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('state:pages:cc2af6a426ac26ce9fff75f9dd7cb054', 61508136691095, 1833400227019, '{"n":2}');
INSERT INTO public.effects_entries VALUES ('started:49abe8f6293af288150dc23a84eb6228', 3690255149818, 1833400229439, '{"id":"parked-stamped","ref":"cb11e60d-f4e8-47c1-8f3c-591d3c22fb1b"}');
INSERT INTO public.effects_entries VALUES ('oauth2:1:e8342ba8a6da857896092f6c3490c79bcdfd012247e70247785813b74916fb5a', 26114673473310, NULL, 'ddOjSwc1a_lsWHkN.xYZ4IJcCxWQK7uFXpTd7ZA.GxK6nJ4u50RVKERhBXVHNeVdWVme2cEXn_cyFvmsBNee0Pr4DwV93GFWnaapE5aCAaRw2dMakYEwAdhujW5HV4wMLn-SDgnSaaf1en0DNnCAo-DJhUnXPmQkO0iMwuXS8WFdMQ8PZgWmWuyf90pZA0uah6gJw0LWhrzstVJJtj75RybyD7N2Ajnbtt13mmnW2NphFbrtRVf2YsYdAQFETw5tdHTpu0ekWC5OHD_2Q5hIYq0ZUVgCxe-_BpIl8iJCIMUrLLgYgpWHxkMNoxGH5SzDFyJLtrKbSzQZNsTR');
INSERT INTO public.effects_ledger VALUES ('a07d6f791a425c6b004530fef64484e9', 'done', 1798840220685, NULL, 1, 0, 'order', 'a49d9dc6-e449-4301-b7f4-3036b62a8096', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('04b8d56d3057d43ebb3f6623f44f177d', 'done', 1798840220750, NULL, 2, 0, 'order', '273b5cf7-ff5e-475a-8fb4-0e450f26d4ab', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('c165f98fa81744c92484e3fe4442fa4b', 'done', 1798840220800, NULL, 3, 0, 'invoice', '273b5cf7-ff5e-475a-8fb4-0e450f26d4ab', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7076c490a6cb7b64412bdd95bfaaa738', 'done', 1798840220861, NULL, 4, 0, 'order', 'e89b5922-2422-4279-8052-994d0a5cff15', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('6fdeb8cafc019383a1625555c18ba779', 'done', 1798840220887, NULL, 5, 0, 'invoice', 'e89b5922-2422-4279-8052-994d0a5cff15', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ebf45e68000593f481408d96b62ad429', 'done', 1798840220976, NULL, 6, 0, 'order', '52163623-d4e4-4051-9353-1294369f4275', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('6f2bf6c705c96ba4526d7e2374e255c7', 'done', 1798840221052, NULL, 7, 0, 'order', 'bc7c4118-18a0-43cc-98f4-8bf3275df27e', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('607498f65d1f436c66de4bb5dde123d2', 'done', 1798840221074, NULL, 8, 0, 'order', 'd81b1d79-5bf4-4e73-858c-e9f8cf52ef4d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('62f6fccfc3e1595ceb55c16cfd91af5a', 'done', 1798840221096, NULL, 9, 0, 'order', 'd81b1d79-5bf4-4e73-858c-e9f8cf52ef4d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('064110b8c44a0a67959630e92b27c55c', 'done', 1798840221157, NULL, 10, 0, 'order', '4f487a96-d845-4e68-967b-1e53a43f3c8d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f31941e7f4aca66c0cabfdfdf6061fd1', 'done', 1798840221167, NULL, 11, 0, 'invoice', '4f487a96-d845-4e68-967b-1e53a43f3c8d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('1fc154cb0cc9fa8a50d1f5699aea395f', 'done', 1798840221182, NULL, 12, 0, 'order', '75fae6f3-0048-4fab-9319-f0398be2a99d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('10bd1013c1dcf329b3228ad7f25a0bd5', 'done', 1798840221219, NULL, 13, 0, 'invoice', '75fae6f3-0048-4fab-9319-f0398be2a99d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ebe020a3b36b9d580202d210fe9da841', 'done', 1798840221242, NULL, 14, 0, 'invoice', 'e5b2e0fc-11f3-407b-9c8c-a2ae3c0e070d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('3bc61d76ec68f321c66f7944d3cfec73', 'done', 1798840224757, NULL, 15, 0, 'order', '78a5bc66-ba54-4417-a4a6-20c247b2e0ae', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('1ff2c822c49e8206f34e488bbf4a6cfa', 'done', 1798840225769, NULL, 16, 0, 'order', '8436183d-f4c3-48b3-8955-77b54866bac1', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('604ad816a02737b52d31bc8d12a620b8', 'done', 1798840225780, NULL, 17, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d0408b62d289bc951ee0293a3501b9ff', 'done', 1798840225797, NULL, 18, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('54de41d89298b898c4458db1f947f9c9', 'done', 1798840225808, NULL, 19, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('8bce49ebaec35e4fbe685ffa92ba5b51', 'done', 1798840225816, NULL, 20, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('5bd19193e65f8133777b36396af9e7fb', 'done', 1798840225829, NULL, 21, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('aaf31a194530db5fbf9f08a40b151877', 'done', 1798840225837, NULL, 22, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('c654bed6685fd59ebde6bd50efa6011d', 'done', 1798840225857, NULL, 23, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('9933567c9ba4000a8e015b03a2503866', 'done', 1798840225864, NULL, 24, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f5a77ef851e818109bfbf7f061519780', 'done', 1798840225876, NULL, 25, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('3bc74c2d907fbab264cb95a1e2a08812', 'done', 1798840225885, NULL, 26, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('8ffe381cfbb4ecf4e20a8baada4fe514', 'done', 1798840225892, NULL, 27, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f4f03b54e8ed799f729041ecfc6017bd', 'done', 1798840225903, NULL, 28, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d2bbc79390e7e8db8c309efc9fd4d426', 'done', 1798840225916, NULL, 29, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('f0b3ad588f41c2c9cee89fff919c27a3', 'done', 1798840225928, NULL, 30, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('74f526b66cad8d73aa14377a00a09e2e', 'done', 1798840225937, NULL, 31, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b39ab93a49ee488811ce7e25af58b805', 'done', 1798840225943, NULL, 32, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7aedd7530b4b0c6a1a86f93eb6fbef04', 'done', 1798840225960, NULL, 33, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('e118cb1db27e5e2791b4ae07ed7f90d9', 'done', 1798840225968, NULL, 34, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b5c45ccb69edebdc675da24e20b80303', 'done', 1798840225985, NULL, 35, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('22525b0c0d6e0c71217f8de3da3c047d', 'done', 1798840225993, NULL, 36, 0, 'order', '53b2c466-95aa-4bab-8d3e-1482abd8e2b7', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('4b2140ed997446a0a73ae6c50f4f6de8', 'done', 1798840226004, NULL, 37, 0, 'order', 'f4e4950d-c3c1-42aa-ba66-4f4950a0a0ef', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('c1e87eaa4a9fb465a079b5e544df2a10', 'done', 1798840226016, NULL, 38, 0, 'order', '012d8bb0-5251-4de9-9fc1-92c1be157401', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('ab7ecc4a6c15a59247060076153ee8ab', 'done', 1798840226023, NULL, 39, 0, 'order', '012d8bb0-5251-4de9-9fc1-92c1be157401', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('c891146ce73aa0404d7179a646ef807a', 'done', 1798840226034, NULL, 40, 1, 'order.keyed', 'ec30645a-70fd-4aaa-ada7-ece854d3e677', NULL, NULL, '{"status":503,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('5b938ce1db27cd1b941d1654056673cc', 'done', 1798840226044, NULL, 41, 0, 'order', 'e883d6ad-6c1f-437c-bc16-7f4bf1a2a0c0', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('1c9af6562b81dbc75406d24d04f141b3', 'kept', 1798840226063, NULL, 42, 0, 'order.shared', '8eef436e-a8e7-42c4-af06-0e37f87f758b', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"total":12}');
INSERT INTO public.effects_ledger VALUES ('01d65b2acf49c94d8ed82149d7afd232', 'uncertain', 1798840226077, NULL, 43, 0, 'order', '7ed7a231-7060-4e0a-8b71-e60166ded13c', 'No whole reply came from http://127.0.0.1:37965: the connection was closed.', '{"id":"uncertain"}', '{"status":502,"failure":{"stage":"unanswered","reason":"No whole reply came from http://127.0.0.1:37965: the connection was closed."}}
');
INSERT INTO public.effects_ledger VALUES ('4d90274d6d008f0dc4b4b1da06790348', 'done', 1798840226108, NULL, 44, 0, 'list.posted', '5a7eb9fb-6e97-469f-9825-b2c70ee127ea', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":1,"by":"0.1.0"}],"next":"2"}');
INSERT INTO public.effects_ledger VALUES ('0ee75c8ce5598c8f410a99e9b50a3709', 'done', 1798840226118, NULL, 45, 0, 'list.posted', '5a7eb9fb-6e97-469f-9825-b2c70ee127ea', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":2,"by":"0.1.0"}],"next":"3"}');
INSERT INTO public.effects_ledger VALUES ('355fe07c845b5943096a3711bba63246', 'done', 1798840226128, NULL, 46, 0, 'list.posted', '963b7932-487c-4fb6-a73b-321545703067', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":1,"by":"0.1.0"}],"next":"2"}');
INSERT INTO public.effects_ledger VALUES ('def1ecbf08626776d2de54377822db5e', 'done', 1798840226135, NULL, 47, 0, 'list.posted', '963b7932-487c-4fb6-a73b-321545703067', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":2,"by":"0.1.0"}],"next":"3"}');
INSERT INTO public.effects_ledger VALUES ('e7a867d46cb61d66803b6bd7cb789a58', 'done', 1798840226148, NULL, 48, 0, 'list.posted', '963b7932-487c-4fb6-a73b-321545703067', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"items":[{"id":3,"by":"0.1.0"}],"next":null}');
INSERT INTO public.effects_ledger VALUES ('b9f52b905642a97b4a6d79cb18735512', 'done', 1798840226604, NULL, 49, 0, 'order.counted', 'c61825dc-9ee5-4f67-835d-fc6dc1d3771c', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('41a7ec9ec86ebe2b2fd0c6d2ee4f4816', 'done', 1798840226649, NULL, 51, 0, 'audit', '27a35efd-afa0-40d4-af66-649967ef5e24', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('672245827c73394866a0ddcd12369e8b', 'done', 1798840226656, NULL, 52, 0, 'order.audited', '27a35efd-afa0-40d4-af66-649967ef5e24', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('c3481ac213e2eaa47f2854e64c717e1e', 'done', 1798840226675, NULL, 53, 0, 'audit', '27a35efd-afa0-40d4-af66-649967ef5e24', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b7fa95cca7e4a21e0840eca361c1586e', 'done', 1798840226688, NULL, 54, 0, 'audit', '24c69e20-c04d-48d4-a841-59d194eccaba', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('161fd53b035da29c72224de34dc44505', 'kept', 1798840226951, NULL, 67, 0, 'notice', 'a7ba6dce-25fc-47cc-8c00-6252feb9b0f9', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('8255bd3402a20614a6d76f77f82521a9', 'kept', 1798840226951, NULL, 66, 0, 'audit', 'a7ba6dce-25fc-47cc-8c00-6252feb9b0f9', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('a8d8a118758d1e3493608216829f1517', 'done', 1798840226628, NULL, 50, 0, 'order.counted', '0a0db72d-1415-4b68-8b10-0dd6476e992e', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('653dffdc802b15f8742b33e24e292a38', 'done', 1798840226710, NULL, 55, 0, 'audit', '24c69e20-c04d-48d4-a841-59d194eccaba', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('eaaaf7bd9669673d0ed9576f0d2e8052', 'done', 1798840226725, NULL, 56, 0, 'order.booked', '24c69e20-c04d-48d4-a841-59d194eccaba', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('7c28b4a3e3858be8176fba111391b806', 'done', 1798840226736, NULL, 57, 0, 'audit', '24c69e20-c04d-48d4-a841-59d194eccaba', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('dad118c782f7a9c58bf727652659e5ab', 'done', 1798840226750, NULL, 58, 0, 'audit', '24c69e20-c04d-48d4-a841-59d194eccaba', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('6f4b5e78831f6d3c0e03ecdcc47b50a7', 'done', 1798840226768, NULL, 59, 0, 'audit', '70027eb0-1d1b-4c64-a8fa-08c84c3015ea', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b2c96d36f5b2beab95223941f791b6dd', 'done', 1798840226791, NULL, 60, 0, 'order.stamped', '70027eb0-1d1b-4c64-a8fa-08c84c3015ea', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d9ddc2e8b40c2550b2d4d5ed878c0a8d', 'done', 1798840226810, NULL, 61, 0, 'audit', 'e6de4b8b-aea5-4cd8-91cd-79e181d760b1', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b2355ba3ac04428af755dd43e863625d', 'done', 1798840226824, NULL, 62, 0, 'notice', 'e6de4b8b-aea5-4cd8-91cd-79e181d760b1', NULL, NULL, '{"status":429,"headers":{"content-type":"application/json","retry-after":"30","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('d5a1bd5ff50a179b48ba18c1c0cf5dca', 'kept', 1798840226894, NULL, 64, 0, 'audit', '18073e64-3ac5-489b-b29f-873f07b9e8db', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('feb3f5ffbadcbfa452ab4eb1e2b9bcc6', 'kept', 1798840226895, NULL, 63, 0, 'order.notified', '18073e64-3ac5-489b-b29f-873f07b9e8db', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('99c493723bfac106d47923d6d9df2a2b', 'kept', 1798840226924, NULL, 65, 0, 'notice', '18073e64-3ac5-489b-b29f-873f07b9e8db', NULL, NULL, '{"status":400,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('50f61a46fd0f8b68714366bf83da4fbd', 'done', 1798840226978, NULL, 68, 0, 'audit', 'bc6222b8-7a89-4827-ad53-1264752b2d62', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('413ad22ecf2092246d2ace766de3908e', 'done', 1798840227005, NULL, 69, 0, 'audit', 'bc6222b8-7a89-4827-ad53-1264752b2d62', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('da18ff75564082d0e54c7227dadb6c08', 'done', 1798840227030, NULL, 70, 0, 'audit', 'bc6222b8-7a89-4827-ad53-1264752b2d62', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('0bb18f83a899f0aceb4c8b025a492963', 'done', 1798840229420, NULL, 71, 0, 'audit', '18a5cc98-156c-4a46-9688-03c07c3e2b3e', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('65db7cc9549c33fe2eb40151c7b96449', 'done', 1798840229570, NULL, 72, 0, 'invoice', '406e0a9a-681f-4799-af48-3eb120a6a532', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('b82349aca3e57997647a5b2e318d8206', 'done', 1798840229584, NULL, 73, 0, 'charge', '26cb0510-2d1e-482c-af93-57ba6627f098', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('19382f80846b46deccde75f170bc5403', 'done', 1798840229612, NULL, 74, 0, 'charge', 'e56d9baa-4e1b-4198-9eec-00f0e0a2fa5d', NULL, NULL, '{"status":200,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('c7d855720bcdaaeb97d1c0f6848fc3f0', 'done', 1798840229636, NULL, 75, 1, 'charge.keyed', 'c1f608ec-a820-4925-93a5-22a1aa36ced8', NULL, NULL, '{"status":503,"headers":{"content-type":"application/json","connection":"keep-alive","keep-alive":"timeout=5","transfer-encoding":"chunked"},"declaredJson":true}
{"by":"0.1.0"}');
INSERT INTO public.effects_ledger VALUES ('9be600c3f2f865ce51d118669a13258e', 'running', 1798840229680, '9pTrPcVifiKi', 76, 0, 'order', 'd6e05f8f-802a-44bd-a948-67e4406f3d54', NULL, '{"id":"killed-collect"}', NULL);
INSERT INTO public.effects_ledger VALUES ('cf4463038c9d5967cd88556c37e2da14', 'running', 1798840232683, '9pTrPcVifiKi', 77, 0, 'order', '33686319-b794-400b-a9b7-320f86afc962', NULL, '{"id":"killed"}', NULL);
INSERT INTO public.effects_ledger VALUES ('8f6891409186a31520703b3e64efab11', 'running', 1798840232703, '9pTrPcVifiKi', 78, 1, 'order.keyed', '12b0639c-e28d-4ef9-801a-8fc39ef4521f', NULL, NULL, NULL);
INSERT INTO public.effects_owners VALUES ('9pTrPcVifiKi', 'scrubbed', 1, 1798840232564);
INSERT INTO public.effects_schema VALUES (1);
INSERT INTO public.effects_waits VALUES ('84450c0a804a0c8f3184dfcc98df35cc', 7703710900495, 'open', 'ed195123298fe4c617e37b05ea94a7df', 'approval', 'shop', 'open', 0, 1798840227039, 1801432227039, 1798840347039, NULL, 0, 1, 0, NULL, NULL, NULL, 'f6fb5166-0ba3-42ab-9178-9f392138392f
7f83e333-fa02-4ca2-ab78-0ebd1a30c4d5
e7105a1ffc1211b2b9edb9fb
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"f6fb5166-0ba3-42ab-9178-9f392138392f","process-id":"7f83e333-fa02-4ca2-ab78-0ebd1a30c4d5","parent-id":"","previous-node-id":"9ded460c8e8de0f08900aa1c","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","limiter-key":"ann|crm;60;100","node-id":"e7105a1ffc1211b2b9edb9fb","node-name":"approval","worker-followers":"[]"}', '{"note":"saved"}', '{"id":"open"}', NULL);
INSERT INTO public.effects_waits VALUES ('ed612d1de5f2f6d96f5d48d8495ded4a', 110119217731475, 'open', '5e4c9cb0558fa67be5526b71b355c5c0', 'approval', 'shop', 'listed', 0, 1798840227075, 1801432227075, 1798840347075, NULL, 0, 1, 0, NULL, NULL, NULL, 'c7bf0406-6040-4ceb-a510-3610b4acee78
a7b8e473-183a-41e0-80d0-9ed612873f70
247344b60c8927d7bea00f8e
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"c7bf0406-6040-4ceb-a510-3610b4acee78","process-id":"a7b8e473-183a-41e0-80d0-9ed612873f70","parent-id":"","previous-node-id":"affcf49e0d2ec12f9a5943da","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"247344b60c8927d7bea00f8e","node-name":"approval","worker-followers":"[]"}', '{}', '{"id":"listed"}', NULL);
INSERT INTO public.effects_waits VALUES ('fd8665a824ae99077012e0e8fe85e6d5', 76038992436291, 'settled', '09c7faa2839f4111d560fce7d91f9f3a', 'approval', 'shop', 'answered', 0, 1798840227083, 1801432227083, 1798840347083, NULL, 0, 1, 0, 'callback', NULL, NULL, '3b81ba35-cf5e-4249-96ad-c55ea4352ab0
74a587dc-ff43-4843-859b-5b42b4ecae5a
584e86151c314993bf95a617
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"3b81ba35-cf5e-4249-96ad-c55ea4352ab0","process-id":"74a587dc-ff43-4843-859b-5b42b4ecae5a","parent-id":"","previous-node-id":"2e5c734cd2cc096705f07c78","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"584e86151c314993bf95a617","node-name":"approval","worker-followers":"[]"}', '{"answer":"yes"}', '{"id":"answered"}', NULL);
INSERT INTO public.effects_waits VALUES ('f7634b80157e8978f90c332e39dadcfd', 96115905895647, 'finished', 'de2755b944b95f3d9252835ce25e5044', 'approval', 'shop', 'finished', 0, 1798840227109, 1801432227109, NULL, 1798840227140, 0, 1, 0, 'callback', NULL, NULL, 'da68c270-70cb-4530-b2e8-75db62b4e3f9
fd1b5a44-3d75-4b30-a539-735806633ce4
c1df3e2dda50ae144cfc85c0
approval
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"da68c270-70cb-4530-b2e8-75db62b4e3f9","process-id":"fd1b5a44-3d75-4b30-a539-735806633ce4","parent-id":"","previous-node-id":"aef672ee488ced2860cce3f9","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"c1df3e2dda50ae144cfc85c0","node-name":"approval","worker-followers":"[]"}', '{"answer":"yes"}', '{"id":"finished"}', NULL);
INSERT INTO public.effects_waits VALUES ('70a6e12f0116062aa80303aafeee56fb', 65245910458881, 'early', '04753d6c0842eb6b8c74b9b944f1bcf3', 'approval', 'shop', 'early', 0, 1798840227155, 1798926627155, NULL, NULL, 0, 1, 0, 'callback', NULL, NULL, '', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"correlation-id":"early"}', '{"answer":"yes"}', '{}', NULL);
INSERT INTO public.effects_waits VALUES ('90eb8f98017a442e0a969ac559368a33', 81685442509501, 'finished', '1cea7eaf463ada55a69d1ea77b01bf40', 'approval.short', 'shop', 'timed-out', 0, 1798840227163, 1798840229163, NULL, 1798840229393, 0, 1, 0, 'timeout', NULL, NULL, 'c3fb9394-d725-4dd6-83d9-321605e0dd1f
ca2fa9b4-94a4-4168-b0ad-5868b9f67ded
0458b39ff10c9f7920cbde95
approval.short
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"c3fb9394-d725-4dd6-83d9-321605e0dd1f","process-id":"ca2fa9b4-94a4-4168-b0ad-5868b9f67ded","parent-id":"","previous-node-id":"0eab94e7580634a5e4a599f4","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"0458b39ff10c9f7920cbde95","node-name":"approval.short","worker-followers":"[]"}', '{"note":"saved"}', '{"id":"timed-out"}', NULL);
INSERT INTO public.effects_waits VALUES ('2b0d79c4760bc8bab498f177a92dbd55', 110259197188675, 'open', '693adde5c136a7db3d9bb3113589d25f', 'approval.parked', 'shop', 'parked', 0, 1798840229404, 1801432229404, NULL, NULL, 0, 1, 0, NULL, NULL, NULL, '49b96435-ce6d-4077-8a65-e3b526ee2b41
7944c509-3eaf-46c1-8aab-37ace98332f2
5fadafc8a1c366ee49b48e1c
approval.parked
0
', '19cc27d65a184b89cb9b405e0bdca464', NULL, '{"topology":"orders","node":"resume"}', 1801432229404, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"49b96435-ce6d-4077-8a65-e3b526ee2b41","process-id":"7944c509-3eaf-46c1-8aab-37ace98332f2","parent-id":"","previous-node-id":"01589c1e0254fe3d0bbfd282","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"parked","x-tenant":"north","node-id":"5fadafc8a1c366ee49b48e1c","node-name":"approval.parked","worker-followers":"[{\"id\":\"91f68f7b9845dd743e190d46\",\"name\":\"invoice\"}]"}', '{}', '{"id":"parked"}', NULL);
INSERT INTO public.effects_waits VALUES ('364981678cbdbacd2181fb017195be1e', 98646461452205, 'open', '1b9c8383e741d6b8fb46059ec07cb6e6', 'approval.stamped', 'shop', 'parked-stamped', 0, 1798840229437, 1801432229437, NULL, NULL, 0, 1, 0, NULL, NULL, NULL, '18a5cc98-156c-4a46-9688-03c07c3e2b3e
cfcd13f8-a157-4e8a-b545-2169e1e4e5fe
3ea8d86a99150dd8255d4b29
approval.stamped
0
', '01c48a6d177dd0df98a57d3329883075', NULL, '{"topology":"orders","node":"resume"}', 1801432229437, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"18a5cc98-156c-4a46-9688-03c07c3e2b3e","process-id":"cfcd13f8-a157-4e8a-b545-2169e1e4e5fe","parent-id":"","previous-node-id":"32da57d6c5b03366e97fe10b","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"parked-stamped","x-tenant":"north","node-id":"3ea8d86a99150dd8255d4b29","node-name":"approval.stamped","worker-followers":"[{\"id\":\"d4400c78f6d0c0b8bee93831\",\"name\":\"invoice\"}]","effect-started":"approval.stamped"}', '{}', '{"id":"parked-stamped","ref":"cb11e60d-f4e8-47c1-8f3c-591d3c22fb1b"}', NULL);
INSERT INTO public.effects_waits VALUES ('ba8c7203670a24c1e2a0238cfebc0afe', 20147581591454, 'settled', '3ee8a2e6e8113c599531fb26cbf052c7', 'approval.parked', 'shop', 'resuming', 0, 1798840229449, 1801432229449, 1798840229464, NULL, 0, 1, 0, 'callback', NULL, NULL, '459311d1-70ed-4d71-837a-0f66d60c798d
761a8706-503d-4471-a1d7-8da18039f151
1fe308c10c94fc96cb1e62ea
approval.parked
0
', 'fc13bb568b68c8c9584a50abffb4c570', NULL, '{"topology":"orders","node":"resume"}', 1798840234469, 1, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"459311d1-70ed-4d71-837a-0f66d60c798d","process-id":"761a8706-503d-4471-a1d7-8da18039f151","parent-id":"","previous-node-id":"f2a1b7e37921c20492759c63","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"resuming","x-tenant":"north","node-id":"1fe308c10c94fc96cb1e62ea","node-name":"approval.parked","worker-followers":"[{\"id\":\"b93c08170a471909d0f3bac5\",\"name\":\"invoice\"}]"}', '{"answer":"yes"}', '{"id":"resuming"}', NULL);
INSERT INTO public.effects_waits VALUES ('3226693e5c49e2c5fb4d7d26bcba1e78', 102691585460388, 'finished', '576eadee154ff978b0d3ac97f82fdf4d', 'approval.parked', 'shop', 'resumed', 0, 1798840229502, 1801432229502, NULL, 1798840229558, 0, 1, 0, 'callback', NULL, NULL, '406e0a9a-681f-4799-af48-3eb120a6a532
f809b50b-db4b-4db0-be0b-f3646ff75700
6e9ef589533be49967f28db7
approval.parked
0
', '71e3ea3e18647f189c85a799e65103c2', 'babcbf2d-f98e-4e05-bbf8-f1138ba953b8', '{"topology":"orders","node":"resume"}', NULL, 1, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"406e0a9a-681f-4799-af48-3eb120a6a532","process-id":"f809b50b-db4b-4db0-be0b-f3646ff75700","parent-id":"","previous-node-id":"76348dc6d70c24733a84f85d","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"resumed","x-tenant":"north","node-id":"6e9ef589533be49967f28db7","node-name":"approval.parked","worker-followers":"[{\"id\":\"7c4abe5cf2b8e8f3fb16e895\",\"name\":\"invoice\"}]"}', '{"answer":"yes"}', '{"id":"resumed"}', NULL);
INSERT INTO public.effects_waits VALUES ('a563bf61d66e61fd9e9ce682335becd6', 38792372249882, 'open', 'fb952489a43ed3ccc7743ae7f695e44c', 'charge', 'shop', '26cb0510-2d1e-482c-af93-57ba6627f098', 0, 1798840229576, 1801432229576, 1798840349576, NULL, 0, 1, 0, NULL, '8258b5b201c0cb2e7cc5cf08856e528ce29f74193533d3fdccbd64e3ab54abc6', '6b98acfceff403c59e3f49fdb7b09965', '26cb0510-2d1e-482c-af93-57ba6627f098
693acaee-a80f-4e4f-abad-17bb7c6c9918
031b7c50719f094519f2c8a6
charge
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"26cb0510-2d1e-482c-af93-57ba6627f098","process-id":"693acaee-a80f-4e4f-abad-17bb7c6c9918","parent-id":"","previous-node-id":"1dae63bbe23bcfd0e8f5cf19","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"031b7c50719f094519f2c8a6","node-name":"charge","worker-followers":"[]"}', '{}', '{"id":"awaiting"}', NULL);
INSERT INTO public.effects_waits VALUES ('ef60d72c4014faf7190f5d42b42bbc28', 51334353799699, 'open', '6f792ae58779bc1301c89d38b69a8426', 'charge', 'shop', 'e56d9baa-4e1b-4198-9eec-00f0e0a2fa5d', 0, 1798840229602, 1801432229601, 1798840349601, NULL, 0, 1, 0, NULL, 'a49703bbeea412019c3ae6eb53429aa8c74eae8dea06a865cb3e8aa722920775', '029bac9aed8daebe29cf320f4712d773', 'e56d9baa-4e1b-4198-9eec-00f0e0a2fa5d
8e2a6504-1f9c-4dd7-a9a3-711945b0d81e
8c82e1e564a531725c8f2dd6
charge
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"e56d9baa-4e1b-4198-9eec-00f0e0a2fa5d","process-id":"8e2a6504-1f9c-4dd7-a9a3-711945b0d81e","parent-id":"","previous-node-id":"dabe6cbe36f2ee2b3e7bc8c7","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"8c82e1e564a531725c8f2dd6","node-name":"charge","worker-followers":"[]"}', '{}', '{"id":"await-unacknowledged"}', NULL);
INSERT INTO public.effects_waits VALUES ('cf6f5c0fc782f3c0c8db7d01174798d2', 129023206007600, 'open', 'f97c6ea8fffc89bb57c787b02a8e04ac', 'charge.keyed', 'shop', 'c1f608ec-a820-4925-93a5-22a1aa36ced8', 0, 1798840229626, 1801432229626, 1798840239637, NULL, 1, 0, 1, NULL, 'b80cb4343f6babcb567a2400d9c24dd2a1c833f1b61f42d55bbc2e2155e53d34', 'b40b7df82aff5936c008d8a71554ae6c', 'c1f608ec-a820-4925-93a5-22a1aa36ced8
935f6ad9-dffb-4f1a-a806-8374c0f64585
31b0e069f5d0e454ec2a0041
charge.keyed
0
', NULL, NULL, NULL, NULL, 0, '[]', NULL, '{"applications":"","content-type":"application/json","correlation-id":"c1f608ec-a820-4925-93a5-22a1aa36ced8","process-id":"935f6ad9-dffb-4f1a-a806-8374c0f64585","parent-id":"","previous-node-id":"20f220a781d8cad94b1ece93","process-started":1798840219647,"sdk":"worker","source":"auto","topology-id":"821436f67292439a1ac350ce","user":"orchesty","node-id":"31b0e069f5d0e454ec2a0041","node-name":"charge.keyed","worker-followers":"[]"}', '{}', '{"id":"await-repeated"}', NULL);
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
