-- The tables of format 2. Format 1 had the first eight, and a gradebook of nbgrader's own has none.
CREATE TABLE IF NOT EXISTS clusterlab_result (
    assignment TEXT, student TEXT, inputs TEXT, result TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_choice (
    assignment TEXT, student TEXT, work TEXT, files TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_mark (
    grade_id TEXT PRIMARY KEY, answer TEXT, ticked TEXT, share REAL, reason TEXT);
CREATE TABLE IF NOT EXISTS clusterlab_returned (
    assignment TEXT, student TEXT, marks TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_extension (
    assignment TEXT, student TEXT, due TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_alias (
    kind TEXT, value TEXT, student TEXT, PRIMARY KEY (kind, value, student));
CREATE TABLE IF NOT EXISTS clusterlab_attempt (
    assignment TEXT, name TEXT, student TEXT, sender TEXT, time TEXT, rank INTEGER, late INTEGER,
    folder TEXT, work TEXT, return_as TEXT, PRIMARY KEY (assignment, name));
CREATE TABLE IF NOT EXISTS clusterlab_undecided (
    assignment TEXT, entry TEXT, reason TEXT, PRIMARY KEY (assignment, entry));
CREATE TABLE IF NOT EXISTS clusterlab_link (student TEXT PRIMARY KEY, token TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS clusterlab_check (
    assignment TEXT, attempt TEXT, student TEXT, folder TEXT, inputs TEXT, day TEXT, stage TEXT,
    hints TEXT, sent INTEGER, PRIMARY KEY (assignment, attempt));
CREATE INDEX IF NOT EXISTS clusterlab_check_student ON clusterlab_check (assignment, student);
CREATE INDEX IF NOT EXISTS clusterlab_check_stage ON clusterlab_check (stage);
CREATE TABLE IF NOT EXISTS clusterlab_score (
    assignment TEXT, student TEXT, folder TEXT, inputs TEXT, position INTEGER, time TEXT,
    late INTEGER, score REAL, is_submitted INTEGER, PRIMARY KEY (assignment, student, folder));
CREATE TABLE IF NOT EXISTS clusterlab_listed (
    assignment TEXT, student TEXT, team TEXT, participant TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_time (
    assignment TEXT, student TEXT, time TEXT, late REAL, by_staff INTEGER,
    PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_ruling (
    assignment TEXT, student TEXT, points REAL, reason TEXT, work TEXT,
    PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_scheme (cell_id TEXT PRIMARY KEY, scheme TEXT);
CREATE TABLE IF NOT EXISTS clusterlab_history (
    grade_id TEXT, time TEXT, who TEXT, visit TEXT, points REAL, scheme TEXT, ticked TEXT,
    comment TEXT);
CREATE INDEX IF NOT EXISTS clusterlab_history_grade ON clusterlab_history (grade_id);
CREATE TABLE IF NOT EXISTS clusterlab_review (
    grade_id TEXT PRIMARY KEY, wrote REAL, rubric_doubt TEXT, why TEXT, was TEXT);
CREATE TABLE IF NOT EXISTS clusterlab_appeal (
    grade_id TEXT PRIMARY KEY, request TEXT, is_open INTEGER);
CREATE TABLE IF NOT EXISTS clusterlab_claim (
    seat TEXT PRIMARY KEY, grade_id TEXT UNIQUE, who TEXT, until REAL);
CREATE TABLE IF NOT EXISTS clusterlab_phrase (
    assignment TEXT, question TEXT, text TEXT, PRIMARY KEY (assignment, question, text));
CREATE TABLE IF NOT EXISTS clusterlab_staff (name TEXT PRIMARY KEY, token TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS clusterlab_edition (
    assignment TEXT, notebook TEXT, editions TEXT, PRIMARY KEY (assignment, notebook));
CREATE TABLE IF NOT EXISTS clusterlab_waiver (
    assignment TEXT, notebook TEXT, cell TEXT, PRIMARY KEY (assignment, notebook, cell));
CREATE TABLE IF NOT EXISTS clusterlab_notice (assignment TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS clusterlab_told (
    assignment TEXT, student TEXT, PRIMARY KEY (assignment, student));
INSERT OR IGNORE INTO clusterlab_told SELECT assignment, student FROM clusterlab_returned;
