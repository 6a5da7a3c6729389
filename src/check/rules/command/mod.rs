//! What the command does once it starts.

pub mod bashism;
pub mod broken_script;
pub mod download_to_shell;
pub mod files_pile_up;
pub mod mangled_command;
pub mod masked_failure;
pub mod misdirected_output;
pub mod misnamed_program;
pub mod needs_desktop;
pub mod needs_terminal;
pub mod no_shell;
pub mod not_on_path;
pub mod relative_path;
pub mod secret_in_command;
pub mod shell_syntax;
pub mod unescaped_percent;
pub mod unquoted_metacharacter;
pub mod unset_variable;
pub mod wrapper_misuse;
