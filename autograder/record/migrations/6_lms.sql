-- The LMS that students sign in from. It has one row at most.
CREATE TABLE clusterlab_platform (
    tool_url TEXT NOT NULL, kind TEXT NOT NULL, sites TEXT NOT NULL, invitation TEXT NOT NULL,
    invited_until REAL NOT NULL, issuer TEXT NOT NULL, client_id TEXT NOT NULL,
    auth_url TEXT NOT NULL, token_url TEXT NOT NULL, keys_url TEXT NOT NULL);

-- Its one course that is bound, or those that a teacher has offered.
CREATE TABLE clusterlab_lms_course (
    deployment TEXT NOT NULL, context TEXT NOT NULL, title TEXT NOT NULL, teacher TEXT NOT NULL,
    teacher_name TEXT NOT NULL, members_url TEXT NOT NULL, columns_url TEXT NOT NULL,
    code TEXT NOT NULL, offered_until REAL NOT NULL, is_bound INTEGER NOT NULL,
    penalty_by TEXT NOT NULL, UNIQUE (deployment, context, teacher));

CREATE TABLE clusterlab_account (
    issuer TEXT NOT NULL, id TEXT NOT NULL, role TEXT NOT NULL, first_name TEXT NOT NULL,
    last_name TEXT NOT NULL, email TEXT NOT NULL, login TEXT NOT NULL, number TEXT NOT NULL,
    canvas_id TEXT NOT NULL, student TEXT REFERENCES clusterlab_student,
    has_left INTEGER NOT NULL, PRIMARY KEY (issuer, id));

CREATE TABLE clusterlab_session (
    token TEXT PRIMARY KEY, account TEXT NOT NULL, student TEXT REFERENCES clusterlab_student,
    staff TEXT, is_instructor INTEGER NOT NULL, until REAL NOT NULL);

CREATE TABLE clusterlab_lms_column ({assignment} PRIMARY KEY, url TEXT NOT NULL);

CREATE TABLE clusterlab_grade_sent (
    {fact}, {student}, account TEXT NOT NULL, column_url TEXT NOT NULL, stage TEXT NOT NULL,
    outcome TEXT NOT NULL, score REAL NOT NULL, out_of REAL NOT NULL, handed_in MOMENT_TEXT,
    note TEXT NOT NULL);
