//! Facts that only the machine shows.

pub mod file_permissions;
pub mod missing_directory;
pub mod missing_mailer;
pub mod missing_program;
pub mod refused_account;
pub mod timer_not_enabled;
pub mod unknown_user;
pub mod writable_program;
