pub mod appended_on_each_start;
pub mod daemon_not_running;
pub mod mounted_crontab;
pub mod reboot_in_container;
pub mod zone_without_data;
