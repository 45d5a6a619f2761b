"""Creates the table of KimoChallenge. CTFd runs this on MariaDB, MySQL and PostgreSQL, also during an import."""

from typing import Any

import sqlalchemy as sa
from CTFd.plugins.migrations import get_all_tables

revision = "kimo_1"
down_revision = None


def upgrade(op: Any) -> None:
    if "kimo_challenge" not in get_all_tables(op):
        op.create_table(
            "kimo_challenge",
            sa.Column("id", sa.Integer, sa.ForeignKey("dynamic_challenge.id", ondelete="CASCADE"), primary_key=True),
            sa.Column("template", sa.String(253), nullable=False),
        )
