pub fn read_alone(_: &mut super::Drafts, _: &crate::text::Traced) {}
