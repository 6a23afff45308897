---
title: podspec.core
changelog_nice_yaml: true
changelog_sort: version
changes_file: changelog.yaml
changes_format: combined
ignore_other_fragment_extensions: true
keep_fragments: false
mention_ancestor: false
notesdir: fragments
output:
  - {file: CHANGELOG.md, format: md}
prelude_section_name: release_summary
prelude_section_title: Release summary
sanitize_changelog: true
sections:
  - [major_changes, Major changes]
  - [minor_changes, Minor changes]
  - [breaking_changes, Breaking changes and porting guide]
  - [deprecated_features, Deprecated features]
  - [removed_features, Removed features]
  - [security_fixes, Security fixes]
  - [bugfixes, Bug fixes]
  - [known_issues, Known issues]
trivial_section_name: trivial
use_fqcn: true
