"""Agency profiles: the conventions of a publisher's files, stated as data."""

lazy from hydrogui.core.tables.profiles.loading import NO_PROFILE, list_profile_keys, load_profiles
lazy from hydrogui.core.tables.profiles.matching import ProfileBlock, find_profile_encoding, locate_tables
lazy from hydrogui.core.tables.profiles.profile import CodeRange, Profile, Rule
