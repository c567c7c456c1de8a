-- Every column arrives as text. A value that is not what its column says, such as a zero date, becomes null.

DECLARE months int;
DECLARE languages string;
DECLARE dev_share double;
SET VAR months = :months, languages = :languages, dev_share = :dev_share;

CREATE TEMPORARY VIEW repositories AS
SELECT * FROM (
    SELECT id, regexp_extract(url, r'^https?://api\.github\.com/repos/([\w-]+/(?!\.+$)[\w.-]+)$', 1) AS name
    FROM projects
    WHERE deleted = '0' AND (languages = '' OR find_in_set(lower(language), languages) > 0)
)
WHERE name != '';

CREATE TEMPORARY VIEW events AS
SELECT pull_request_id AS pull, action, actor_id AS person, try_cast(created_at AS timestamp) AS time
FROM pull_request_history
WHERE action IN ('opened', 'merged');

CREATE TEMPORARY VIEW pulls AS
SELECT pull_requests.id, name, try_cast(pullreq_id AS int) AS number
FROM pull_requests JOIN repositories ON repositories.id = base_repo_id;

-- A dump is a snapshot, so its months are counted back from its newest event.
CREATE TEMPORARY VIEW recent_reviews AS
SELECT pull, person FROM (
    SELECT pull, person, time FROM events WHERE action = 'merged'
    UNION ALL
    SELECT pull_request_id, user_id, try_cast(created_at AS timestamp) FROM pull_request_comments
)
WHERE time >= (SELECT timestampadd(MONTH, -months, max(time)) FROM events WHERE time <= now());

CREATE TEMPORARY VIEW active AS
SELECT DISTINCT lower(name) AS key
FROM recent_reviews AS review
JOIN events AS opening ON opening.pull = review.pull AND opening.action = 'opened' AND opening.person != review.person
JOIN users AS reviewer ON reviewer.id = review.person
JOIN users AS author ON author.id = opening.person
JOIN pulls ON pulls.id = review.pull
WHERE NOT (is_bot(reviewer.login) OR is_bot(author.login));

-- A repository may have several rows, under names that differ in case.
CREATE TEMPORARY VIEW merged AS
SELECT id, min(name) OVER (PARTITION BY lower(name)) AS name, number
FROM pulls
WHERE number BETWEEN 1 AND 999999999
    AND id IN (SELECT pull FROM events WHERE action = 'merged')
    AND (months IS NULL OR lower(name) IN (SELECT key FROM active));

-- The split is the one that a repository gets when it is named on the command line.
CACHE LAZY TABLE chosen AS
SELECT id, name, number, if(crc32(name) / 4294967296D < dev_share, 'dev', 'train') AS split FROM merged;

CREATE TEMPORARY VIEW pull_list AS
SELECT DISTINCT concat('https://github.com/', name) AS repo, split, number FROM chosen;

CACHE LAZY TABLE commit_list AS
SELECT name AS repo, split, min(number) AS number, lower(sha) AS sha
FROM chosen
JOIN pull_request_commits ON pull_request_id = chosen.id
JOIN commits ON commits.id = commit_id
WHERE sha RLIKE '^[0-9a-fA-F]{40}$'
GROUP BY name, split, lower(sha);
