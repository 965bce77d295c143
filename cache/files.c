#include "cache/files.h"

static bool is_same_file(struct file_id a, struct file_id b)
{
    return a.device == b.device && a.inode == b.inode;
}

struct db_files db_files_of(const struct db *db)
{
    return (struct db_files){stamp_of_path(db_path(db)), stamp_of_path(db_log_path(db)).id};
}

void db_files_note_write(struct db_files *files, const struct db *db)
{
    const struct stamp now = stamp_of_path(db_path(db));
    if (is_same_file(now.id, files->database.id))
        files->database = now;
}

static bool has_log(const struct db_files *files, const struct db *db)
{
    return is_same_file(stamp_of_path(db_log_path(db)).id, files->log);
}

enum db_files_state db_files_check(const struct db_files *files, const struct db *db)
{
    const struct stamp now = stamp_of_path(db_path(db));
    if (!is_same_file(now.id, files->database.id) || now.size != files->database.size ||
        now.modified_ns != files->database.modified_ns)
        return DB_FILES_REPLACED;
    return has_log(files, db) ? DB_FILES_INTACT : DB_FILES_LOG_LOST;
}

void db_files_remove_log(const struct db_files *files, const struct db *db)
{
    if (has_log(files, db))
        file_remove(db_log_path(db));
}
