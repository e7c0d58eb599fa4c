ALTER TABLE clusterlab_staff ADD COLUMN is_instructor INTEGER NOT NULL DEFAULT 0;

-- One answer may be open in several tabs, and each holds it.
DROP TABLE clusterlab_claim;
CREATE TABLE clusterlab_hold (
    seat TEXT NOT NULL, grade_id TEXT NOT NULL REFERENCES clusterlab_place ON DELETE CASCADE,
    who TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (grade_id, seat));

-- What staff have run from their pages. Not all of it leaves a fact.
CREATE TABLE clusterlab_job (
    id TEXT PRIMARY KEY, assignment TEXT NOT NULL, who TEXT NOT NULL, at MOMENT_TEXT NOT NULL,
    summary TEXT NOT NULL, ending TEXT NOT NULL);

CREATE TABLE clusterlab_ignored_attempt ({fact}, {attempt}, is_ignored INTEGER NOT NULL);
