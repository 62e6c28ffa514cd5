"""Runs migrations on the connection that `pickwell.storage.migrate` hands over."""

from alembic import context

from pickwell.storage.schema import whole_schema

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=whole_schema(),
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
