"""Run revisions on the connection that `Database.migrate` hands over."""

from alembic import context

context.configure(context.config.attributes["connection"])
context.run_migrations()
