"""The words and colours that materials are found by, and the views for a second opinion."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_ADD = "INSERT INTO word_index(rowid, tokens) VALUES (new.material_key, new.tokens);"
_DROP = "INSERT INTO word_index(word_index, rowid, tokens) VALUES ('delete', old.material_key, old.tokens);"
_FULL_TEXT = {
    "sqlite": [
        "CREATE VIRTUAL TABLE word_index USING fts5(tokens, content=words, content_rowid=material_key, "
        "tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER words_added AFTER INSERT ON words BEGIN {_ADD} END",
        f"CREATE TRIGGER words_removed AFTER DELETE ON words BEGIN {_DROP} END",
        f"CREATE TRIGGER words_changed AFTER UPDATE ON words BEGIN {_DROP} {_ADD} END",
    ],
    "postgresql": [
        "CREATE INDEX word_index ON words USING gin (array_to_tsvector(string_to_array(tokens, ' ')))"
    ],
}


def _owner(of: str, table: str) -> sa.Column[int]:
    target = sa.ForeignKey(f"{table}s.key", name=f"fk_{of}_{table}_key", ondelete="CASCADE")
    return sa.Column(f"{table}_key", _KEY, target, nullable=False, autoincrement=False)


def upgrade() -> None:
    op.add_column("images", sa.Column("palette", sa.LargeBinary()))
    op.create_table(
        "views",
        _owner("views", "image"),
        _owner("views", "space"),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("image_key", "space_key", name="pk_views"),
    )
    op.create_table(
        "words",
        _owner("words", "material"),
        sa.Column("tokens", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("material_key", name="pk_words"),
    )
    for statement in _FULL_TEXT[op.get_bind().dialect.name]:
        op.execute(statement)
