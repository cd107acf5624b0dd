"""Run revisions on the connection that `Database.migrate` hands over."""

from alembic import context

from app.catalogue.store.tables import schema

context.configure(context.config.attributes["connection"], target_metadata=schema, render_as_batch=True)
context.run_migrations()
