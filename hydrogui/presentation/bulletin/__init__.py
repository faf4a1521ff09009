"""The one-page basin bulletin, written from a Word template that the bureau can edit."""

lazy from hydrogui.presentation.bulletin.sources import BulletinSources
lazy from hydrogui.presentation.bulletin.writer import save_default_template, validate_template, write_bulletin
