-- What rows refer to. nbgrader's tools delete from its own tables, and never from these.
CREATE TABLE clusterlab_assignment (name TEXT PRIMARY KEY);
CREATE TABLE clusterlab_student (id TEXT PRIMARY KEY);
CREATE TABLE clusterlab_scheme (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE clusterlab_answer (digest TEXT PRIMARY KEY, text TEXT NOT NULL);

-- Facts, which are only ever added. `record/facts.py` says what each one means.
CREATE TABLE clusterlab_fact (id INTEGER PRIMARY KEY, who TEXT NOT NULL, at MOMENT_TEXT);
CREATE TABLE clusterlab_hand_in (
    {fact}, name TEXT NOT NULL, student TEXT REFERENCES clusterlab_student, sender TEXT NOT NULL,
    folder TEXT NOT NULL, files TEXT NOT NULL, work TEXT NOT NULL, time MOMENT_TEXT,
    rank INTEGER NOT NULL, is_late INTEGER NOT NULL, arrived MOMENT_TEXT,
    has_bad_time INTEGER NOT NULL, return_as TEXT NOT NULL, is_edit INTEGER NOT NULL,
    first INTEGER REFERENCES clusterlab_hand_in);
CREATE INDEX clusterlab_hand_in_by_name ON clusterlab_hand_in (assignment, name);
CREATE INDEX clusterlab_hand_in_by_student ON clusterlab_hand_in (assignment, student);
CREATE TABLE clusterlab_listing (
    {fact}, {student}, team TEXT REFERENCES clusterlab_student, participant TEXT NOT NULL);
CREATE TABLE clusterlab_stands_for ({fact}, {student}, meant TEXT REFERENCES clusterlab_student);
CREATE TABLE clusterlab_extension ({fact}, {student}, due MOMENT_TEXT);
CREATE TABLE clusterlab_excuse (
    {fact}, {student}, is_excused INTEGER NOT NULL, reason TEXT NOT NULL);
CREATE TABLE clusterlab_given_total (
    {fact}, {student}, points REAL, out_of REAL NOT NULL, reason TEXT NOT NULL,
    files TEXT NOT NULL);
CREATE TABLE clusterlab_reported_time (
    {fact}, {student}, attempt INTEGER REFERENCES clusterlab_hand_in, source TEXT NOT NULL,
    time MOMENT_TEXT, seconds_late REAL);
CREATE TABLE clusterlab_file_choice ({fact}, {attempt}, files TEXT NOT NULL, chosen TEXT NOT NULL);
CREATE TABLE clusterlab_edition_had ({fact}, {attempt}, had TEXT NOT NULL);
CREATE TABLE clusterlab_manual_mark (
    {fact}, {attempt}, notebook TEXT NOT NULL, cell TEXT NOT NULL, files TEXT NOT NULL,
    answer TEXT NOT NULL, credit REAL, scheme INTEGER NOT NULL REFERENCES clusterlab_scheme,
    points REAL, extra_credit REAL NOT NULL, ticked TEXT NOT NULL, comment TEXT NOT NULL,
    visit TEXT NOT NULL);
CREATE INDEX clusterlab_manual_mark_by_attempt ON clusterlab_manual_mark (assignment, attempt);
CREATE TABLE clusterlab_review_request (
    {fact}, {attempt}, notebook TEXT NOT NULL, cell TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE clusterlab_waiver (
    {fact}, notebook TEXT NOT NULL, cell TEXT NOT NULL, is_waived INTEGER NOT NULL);
CREATE TABLE clusterlab_release (
    {fact}, notebook TEXT NOT NULL, edited TEXT NOT NULL, cells TEXT NOT NULL);
CREATE TABLE clusterlab_question_edit (
    {fact}, release INTEGER NOT NULL REFERENCES clusterlab_release, cell TEXT NOT NULL,
    is_changed INTEGER NOT NULL);
CREATE TABLE clusterlab_notice ({fact}, text TEXT NOT NULL);
CREATE TABLE clusterlab_returned ({fact}, {student}, digest TEXT NOT NULL);
CREATE INDEX clusterlab_returned_by_student ON clusterlab_returned (assignment, student);
CREATE TABLE clusterlab_solutions_out ({fact}, time MOMENT_TEXT NOT NULL);
CREATE TABLE clusterlab_noted_total (
    {fact}, {student}, outcome TEXT NOT NULL, basis TEXT NOT NULL,
    is_from_upgrade INTEGER NOT NULL);
CREATE INDEX clusterlab_noted_total_by_student ON clusterlab_noted_total (assignment, student);

-- What grading gave. A later grading of the same files replaces it.
CREATE TABLE clusterlab_result (
    {assignment}, key TEXT NOT NULL, is_early INTEGER NOT NULL, digest TEXT NOT NULL,
    checks TEXT NOT NULL, is_from_upgrade INTEGER NOT NULL, summary TEXT NOT NULL,
    details BLOB NOT NULL, PRIMARY KEY (assignment, key, is_early));

-- What has been written from the standings, and what others have changed there since.
CREATE TABLE clusterlab_written_folder (
    {assignment}, owner TEXT NOT NULL REFERENCES clusterlab_student, stamp TEXT NOT NULL,
    attempt INTEGER REFERENCES clusterlab_hand_in, files TEXT NOT NULL, receipts TEXT NOT NULL,
    is_by_hand INTEGER NOT NULL, result TEXT NOT NULL, PRIMARY KEY (assignment, owner));
CREATE TABLE clusterlab_written_grades (
    {assignment}, owner TEXT NOT NULL REFERENCES clusterlab_student, digest TEXT NOT NULL,
    PRIMARY KEY (assignment, owner));
CREATE TABLE clusterlab_written_page (
    {assignment}, {student}, digest TEXT NOT NULL, PRIMARY KEY (assignment, student));
CREATE TABLE clusterlab_place (
    grade_id TEXT PRIMARY KEY, assignment TEXT NOT NULL, owner TEXT NOT NULL,
    notebook TEXT NOT NULL, cell TEXT NOT NULL, is_listed INTEGER NOT NULL,
    is_waiting INTEGER NOT NULL, is_skipped INTEGER NOT NULL, comment TEXT NOT NULL, {attempt},
    answer TEXT NOT NULL, credit REAL, scheme INTEGER NOT NULL REFERENCES clusterlab_scheme,
    FOREIGN KEY (assignment, owner) REFERENCES clusterlab_written_grades ON DELETE CASCADE)
    WITHOUT ROWID;
CREATE INDEX clusterlab_place_by_owner ON clusterlab_place (assignment, owner);
CREATE INDEX clusterlab_place_by_question
    ON clusterlab_place (assignment, notebook, cell, is_waiting, is_skipped) WHERE is_listed;
CREATE TABLE clusterlab_outside_change (
    assignment TEXT, owner TEXT, notebook TEXT, cell TEXT, kind TEXT NOT NULL, points REAL,
    extra_credit REAL, text TEXT);

CREATE VIEW clusterlab_copy AS
    SELECT copy.id, assignment.name AS assignment, student_id AS owner, notebook.name AS notebook
    FROM submitted_notebook AS copy
    JOIN submitted_assignment AS handed_in ON handed_in.id = copy.assignment_id
    JOIN assignment ON assignment.id = handed_in.assignment_id
    JOIN notebook ON notebook.id = copy.notebook_id;
CREATE TRIGGER clusterlab_grade_changed AFTER UPDATE ON grade BEGIN
    INSERT INTO clusterlab_outside_change
    SELECT assignment, owner, notebook, (SELECT name FROM base_cell WHERE id = NEW.cell_id),
        CASE WHEN NEW.manual_score IS NOT OLD.manual_score
            OR NEW.extra_credit IS NOT OLD.extra_credit
            OR (OLD.needs_manual_grade AND NOT NEW.needs_manual_grade
                AND NEW.manual_score IS NOT NULL)
        THEN 'mark' ELSE 'other' END,
        NEW.manual_score, NEW.extra_credit, NULL
    FROM clusterlab_copy WHERE id = NEW.notebook_id;
END;
CREATE TRIGGER clusterlab_comment_changed AFTER UPDATE OF manual_comment ON comment BEGIN
    INSERT INTO clusterlab_outside_change
    SELECT assignment, owner, notebook, (SELECT name FROM base_cell WHERE id = NEW.cell_id),
        'comment', NULL, NULL, NEW.manual_comment
    FROM clusterlab_copy WHERE id = NEW.notebook_id;
END;
CREATE TRIGGER clusterlab_extension_changed AFTER UPDATE OF extension ON submitted_assignment BEGIN
    INSERT INTO clusterlab_outside_change
    SELECT name, NEW.student_id, NULL, NULL, 'extension', NULL, NULL, NEW.extension
    FROM assignment WHERE id = NEW.assignment_id;
END;
CREATE TRIGGER clusterlab_grade_deleted AFTER DELETE ON grade BEGIN
    UPDATE clusterlab_written_grades SET digest = ''
    WHERE (assignment, owner) = (SELECT assignment, owner FROM clusterlab_place WHERE grade_id = OLD.id);
END;
-- nbgrader has no index that finds one submission's rows.
CREATE INDEX clusterlab_grade_by_copy ON grade (notebook_id);
CREATE INDEX clusterlab_comment_by_copy ON comment (notebook_id);
CREATE INDEX clusterlab_copy_by_submission ON submitted_notebook (assignment_id);

-- The rest has no part in a mark.
CREATE TABLE clusterlab_alias (
    kind TEXT NOT NULL, value TEXT NOT NULL, student TEXT REFERENCES clusterlab_student,
    UNIQUE (kind, value, student));
CREATE INDEX clusterlab_alias_by_student ON clusterlab_alias (student);
CREATE TABLE clusterlab_undecided (
    {assignment}, entry TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (assignment, entry));
CREATE TABLE clusterlab_link (
    student TEXT PRIMARY KEY REFERENCES clusterlab_student, token TEXT NOT NULL UNIQUE);
CREATE TABLE clusterlab_staff (name TEXT PRIMARY KEY, token TEXT NOT NULL UNIQUE);
CREATE TABLE clusterlab_check (
    {assignment}, {attempt} UNIQUE, {student}, folder TEXT NOT NULL, inputs TEXT NOT NULL,
    day TEXT NOT NULL, stage TEXT NOT NULL, hints TEXT NOT NULL, is_sent INTEGER NOT NULL);
CREATE INDEX clusterlab_check_by_stage ON clusterlab_check (stage);
CREATE TABLE clusterlab_claim (
    seat TEXT PRIMARY KEY,
    grade_id TEXT NOT NULL UNIQUE REFERENCES clusterlab_place ON DELETE CASCADE,
    who TEXT NOT NULL, until REAL NOT NULL);
CREATE TABLE clusterlab_phrase (
    {assignment}, question TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (assignment, question, text));
