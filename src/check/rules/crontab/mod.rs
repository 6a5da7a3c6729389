//! How a cron daemon reads a file.

pub mod backup_file_runs;
pub mod carriage_return;
pub mod ignored_file_name;
pub mod ignored_setting;
pub mod invalid_assignment;
pub mod invalid_line;
pub mod invisible_character;
pub mod line_too_long;
pub mod misread_assignment;
pub mod missing_final_newline;
pub mod missing_shebang;
pub mod missing_user;
pub mod stray_user;
