"""Upgrades of saved files, one format version at a time.

They work on raw JSON and tensor names before validation and import no engine class, so they outlive any refactoring.
"""

from hydrogui.storage.migrations import v2
from hydrogui.storage.model_container import ModelContainer

# Item n upgrades format n + 1.
_PROJECT_MIGRATIONS = (v2.migrate_project,)
_MODEL_MIGRATIONS = (v2.migrate_model,)

PROJECT_VERSION = len(_PROJECT_MIGRATIONS) + 1
MODEL_VERSION = len(_MODEL_MIGRATIONS) + 1


def upgrade_project(members: dict[str, bytes], version: int) -> dict[str, bytes]:
    """Return the members of a project archive of format `version` as `PROJECT_VERSION` has them."""
    for migrate in _PROJECT_MIGRATIONS[version - 1 :]:
        members = migrate(members)
    return members


def upgrade_model(container: ModelContainer) -> ModelContainer:
    for migrate in _MODEL_MIGRATIONS[container.version - 1 :]:
        container = migrate(container)
    return container
